"""Query logs and clicks."""
