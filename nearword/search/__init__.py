"""Spelling, query expansion, synonym rules and text vectors."""
