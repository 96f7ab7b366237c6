"""The values that calls choose from. This imports nothing heavy, so the command line can show them."""

from typing import Literal

Resolve = Literal["auto", "subword", "exact"]
Match = Literal["exact", "corrected", "subword"]
AnalogyMethod = Literal["add", "mul"]
ExportFormat = Literal["fasttext", "word2vec", "word2vec-binary", "compact"]
Promote = Literal["gated", "always", "never"]
Queue = Literal["cpu", "gpu"]
Source = Literal["accept", "spelling", "forms", "clicks", "teacher", "corpus"]
RuleKind = Literal["misspellings", "forms", "clicks", "related"]
RuleFormat = Literal["solr", "csv", "json"]
