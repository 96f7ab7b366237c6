"""Evaluation sets, scores, and the gate that a new version must pass."""
