"""Jobs, models and versions in SQL."""
