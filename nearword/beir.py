"""Finds the files of a search collection in BEIR's layout. The command line uses this too, so it is light."""

from collections.abc import Collection
from pathlib import Path

from nearword.errors import InvalidInput


def beir_files(folder: Path, without: Collection[str]) -> dict[str, list[Path]]:
    """By the part of an evaluation that each is sent as. The test split is taken, or else the dev split."""
    patterns = {
        "documents": ["corpus.*"],
        "queries": ["queries.*"],
        "judgments": ["qrels/test.*", "qrels/dev.*"],
    }
    found = {
        part: [path for each in tried for path in sorted(folder.glob(each))][:1]
        for part, tried in patterns.items()
        if part not in without
    }
    if not all(found.values()):
        raise InvalidInput(
            "bad_evaluation_set", f"{folder} lacks corpus.jsonl, queries.jsonl or qrels/test.tsv."
        )
    return found
