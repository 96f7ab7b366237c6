"""A model as training or an import leaves it."""

from dataclasses import dataclass
from typing import Any

from nearword.embeddings import Embeddings
from nearword.model.stored import StoredModel
from nearword.text.tokenizer import Tokenizer


@dataclass(frozen=True)
class UnindexedModel:
    embeddings: Embeddings
    tokenizer: Tokenizer
    origin: dict[str, Any]

    def indexed(self) -> StoredModel:
        return StoredModel.build(self.embeddings, self.tokenizer, self.origin)
