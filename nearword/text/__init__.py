"""Words: the tokeniser, letters, character n-grams and word forms."""
