"""Finds the word that a misspelling stands for."""
