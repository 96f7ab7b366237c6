"""Search collections: folders of `documents.jsonl.gz` and `judgments.tsv`, and perhaps `corrections.tsv`."""

from collections import defaultdict
from functools import cached_property
from pathlib import Path
from zlib import crc32

import nearword
from nearword.corpus.reading.readers import CorpusFile, Reader
from nearword.evaluation.search import Engine, judged
from nearword.evaluation.search_sets import read_search_set
from nearword.evaluation.sets import read_evaluation_set


def is_for_tuning(query: str) -> bool:
    """Half of all queries. Nothing is fitted on the others."""
    return crc32(query.lower().encode()[::-1]) % 2 == 0


class Collection:
    def __init__(self, folder: Path) -> None:
        self.name, self.folder, self.corpus = folder.name, folder, folder / "documents.jsonl.gz"
        files = ([CorpusFile(path, path.name)] for path in (folder / "judgments.tsv", self.corpus))
        content = read_search_set(*files, [], Reader())
        self.rows, self.documents, self.ids = (
            content["rows"],
            content["documents"],
            list(content["documents"]),
        )
        self.sample = judged(self.rows, self.documents, 10_000)
        self.grades = defaultdict(dict)
        for query, id, grade in self.rows:
            if grade > 0 and id in self.documents:
                self.grades[query][id] = grade

    @cached_property
    def model(self) -> nearword.Model:
        return nearword.train(self.corpus)

    @cached_property
    def engine(self) -> Engine:
        return Engine(self.model, list(self.documents.values()))

    def corrections(self, tuning: bool) -> dict[str, str]:
        path = self.folder / "corrections.tsv"
        rows = read_evaluation_set(path.read_bytes(), path.name)["rows"]
        return {typed: meant for typed, meant in rows if is_for_tuning(typed) == tuning}

    def other_queries(self, tuning: bool) -> list[str]:
        """Those that have no correction. A few are misspelt all the same."""
        misspelt = self.corrections(True) | self.corrections(False)
        return [query for query in self.grades if query not in misspelt and is_for_tuning(query) == tuning]
