"""Searches for the words of concurrent requests together, which costs less for each and delays none."""

import asyncio

from nearword.lookups import Model, Neighbour
from nearword.search.resolve import Resolved


class NeighbourBatcher:
    """Only the event loop uses it."""

    def __init__(self) -> None:
        self._open: dict[tuple[Model, int], tuple[list[Resolved], list[list[Neighbour]]]] = {}

    async def neighbours(self, model: Model, word: Resolved, k: int) -> list[Neighbour]:
        words, results = group = self._open.setdefault((model, k), ([], []))
        place = len(words)
        words.append(word)
        try:
            await asyncio.sleep(0)  # requests that have already arrived join now
        finally:
            if self._open.get((model, k)) is group:
                del self._open[model, k]
        if not results:
            results += model.neighbours(words, k)
        return results[place]
