"""All that lookups work out from a version and keep. It is shared by every state of the operator's lists."""

from nearword.limits import Limits
from nearword.model.stored import StoredModel
from nearword.search.completion import Prefixes
from nearword.search.correction.context import Context
from nearword.search.correction.readings import Readings, fitted_weights
from nearword.search.lists import Lists
from nearword.search.neighbours import NeighbourSearch
from nearword.search.related import Relations
from nearword.search.resolve import Resolver
from nearword.search.sizes import Sizes
from nearword.search.synonyms import Proposals
from nearword.search.text_vectors import TextEmbedder
from nearword.search.words import Words


class LookupTables:
    def __init__(self, stored: StoredModel, limits: Limits) -> None:
        self.words, self.context, self.search = Words(stored), Context.of(stored), NeighbourSearch(stored)
        self.readings = Readings(self.words, self.context, fitted_weights())
        self.relations = Relations(self.words, self.context, self.search)
        self.sizes, self.prefixes = Sizes(self.words, self.context), Prefixes(self.words)
        self.proposals = Proposals(stored, self.search)
        # Callers store text vectors, so no list may change them.
        self.embedder = TextEmbedder(self.words, Resolver(self.words, Lists(stored, {}), limits), limits)
