"""From trained tables to the vectors that are published."""
