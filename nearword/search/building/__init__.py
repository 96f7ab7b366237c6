"""Makes the tables that lookups read. This runs once for a version."""
