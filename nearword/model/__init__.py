"""The stored model, its indexes and word lookups."""
