"""Finds the text in files: archives, JSON, tables and markup."""
