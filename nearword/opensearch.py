"""Builds a query for OpenSearch or Elasticsearch from what `/expand` says. It needs no other package."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, Literal

from nearword.errors import InvalidInput

Query = dict[str, Any]


def opensearch_query(
    reply: Mapping[str, Any] | Sequence[Any],
    fields: str | Sequence[str],
    require: Literal["any", "all"] = "any",
    drop: int = 0,
) -> Query:
    """Builds the `query` of a search request. Each term scores by the best of its readings.

    Args:
        reply: The JSON of `GET /expand`, an item of `POST /expand`, or what `Model.expand` returns.
        fields: The fields to search, such as `["title^2", "description"]`.
        require: Whether a document must match `any` of the terms or `all` of them.
        drop: With `all`, how many terms to give up, in the order of the reply's `drop`. Raise it and search
            again while nothing matches.

    Returns:
        The query, as plain lists and dicts.
    """
    if require not in ("any", "all"):
        raise InvalidInput("invalid_option", f"`require` is {require!r}; choose any or all.")
    if not isinstance(reply, Mapping):
        reply = {**vars(reply), "terms": list(map(asdict, reply))}
    fields, dropped = [fields] if isinstance(fields, str) else list(fields), reply["drop"][:drop]

    def match(text: str, **more: Any) -> Query:
        return {"multi_match": {"query": text, "fields": fields, **more}}

    scored, needed = [], []
    for at, term in enumerate(reply["terms"]):
        own = [term["text"], *([term["resolved"]] if term["match"] == "corrected" else [])]
        related = [match(each["word"], operator="and", boost=each["weight"]) for each in term["related"]]
        scored.append({"dis_max": {"queries": [*map(match, own), *related], "boost": term["weight"]}})
        if require == "all" and term["required"] and at not in dropped:
            # A word that is only on the same topic cannot stand in for a term.
            same = [each["word"] for each in term["related"] if each["source"] != "corpus"]
            ways = [match(text, operator="and", zero_terms_query="all") for text in own]
            needed.append({"bool": {"should": ways + [match(text, operator="and") for text in same]}})
    if not scored:
        return {"match_none": {}}
    return {"bool": {"should": scored, "filter": needed, "minimum_should_match": 1}}
