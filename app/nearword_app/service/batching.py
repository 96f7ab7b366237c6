"""Searches for the words of concurrent requests together, which costs less for each and delays none."""

import asyncio

from nearword.lookups import Model
from nearword.search.resolve import Resolved
from nearword.search.similar import Filters, Similar


class NeighbourBatcher:
    """Only the event loop uses it."""

    def __init__(self) -> None:
        self._open: dict[tuple[Model, Filters], tuple[list[Resolved], list[Similar]]] = {}

    async def neighbours(self, model: Model, word: Resolved, filters: Filters) -> Similar:
        words, results = group = self._open.setdefault((model, filters), ([], []))
        place = len(words)
        words.append(word)
        try:
            await asyncio.sleep(0)  # requests that have already arrived join now
        finally:
            if self._open.get((model, filters)) is group:
                del self._open[model, filters]
        if not results:
            results += model.neighbours(words, filters)
        return results[place]
