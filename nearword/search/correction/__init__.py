"""Reads a query as a whole: `readings.py` proposes, `context.py` judges, and `corrector.py` decides."""
