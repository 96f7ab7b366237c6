"""Counts words, joins phrases and writes the file of word ids."""
