"""Examples for the explorer page. Each is drawn from the model, and tried on it first."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from nearword.errors import NearwordError
from nearword.lookups import Model
from nearword.model.parts import OFFERED, QueryLog

_COMMONEST, _CANDIDATES = 2000, 60
_EVERYDAY_ZIPF = 5  # words such as `often` say nothing about a corpus
_TOPICS, _NEIGHBOURS, _QUERIES, _ANALOGIES = 4, 4, 4, 3
_TEXTBOOK = [
    ("france", "paris", "italy", "rome"),
    ("germany", "berlin", "russia", "moscow"),
    ("man", "king", "woman", "queen"),
]


class Examples(NamedTuple):
    topics: list[list[str]]  # a word and its neighbours
    queries: list[str]
    analogies: list[tuple[str, ...]]  # with their answers


def examples_of(model: Model) -> Examples:
    words = _telling_words(model)
    return Examples(
        list(islice(_topics(model, words), _TOPICS)),
        list(islice(_queries(model, words), _QUERIES)),
        list(islice(_analogies(model, words), _ANALOGIES)),
    )


def _telling_words(model: Model) -> list[str]:
    """Common words, first those that are commoner here than in the language at large."""
    stored, status = model.stored, model.tables.words.status
    offered = [
        word
        for at, word in enumerate(stored.words[:_COMMONEST])
        if status[at] == OFFERED and model.lists.allows(word, word) and word not in model.lists.corrections
    ]
    plain = [word for word in offered if word.isalpha() and stored.languages.zipf(word) < _EVERYDAY_ZIPF]
    common = ([word for word in plain if len(word) > 4] or plain or offered)[: 2 * _CANDIDATES]
    return sorted(common, key=stored.languages.zipf)[:_CANDIDATES]


def _topics(model: Model, words: list[str]) -> Iterator[list[str]]:
    """The closest groups of plain words first, with no word in two."""
    groups, seen = [], set[str]()
    for word in words:
        near = model.similar(word, 3 * _NEIGHBOURS)
        closeness = sum(score for other, score in near[:_NEIGHBOURS] if other.isalpha())
        groups.append((closeness, [word, *(other for other, _ in near)]))
    for _, group in sorted(groups, reverse=True):
        if seen.isdisjoint(group):
            seen.update(group)
            yield group[: 1 + _NEIGHBOURS]


def _queries(model: Model, words: list[str]) -> Iterator[str]:
    """Logged queries first, then completions. Every other one has a slip that the model corrects."""
    log = model.stored.parts.get(QueryLog)
    logged = [query.split() for query in log.queries[:_COMMONEST]] if log else []
    candidates = chain(
        ((word, tokens) for word in words for tokens in islice((q for q in logged if word in q), 5)),
        ((word, text.split()) for word in words for text, _ in model.complete(f"{word} ", 3)),
        ((word, [word]) for word in words),
    )
    seen, wants_slip = set[str](), True
    for word, tokens in candidates:
        is_plain = "".join(tokens).isalpha() and not any(map(model.stored.languages.is_grammar, tokens))
        if len(tokens) > 4 or not is_plain or not seen.isdisjoint(tokens):
            continue
        query, at = " ".join(tokens), len(word) // 2
        typed = query.replace(word, word[:at] + word[at + 1 :], 1) if wants_slip else query
        found = model.expand(typed)
        if found.corrected == query and any(term.related for term in found):
            seen.update(tokens)
            wants_slip = not wants_slip
            yield typed


def _analogies(model: Model, words: list[str]) -> Iterator[tuple[str, ...]]:
    """Well-known ones, and then steps between a word's forms, as from `drill` to `drills`."""
    by_ending = defaultdict[str, list[str]](list)
    forms = (tuple(sorted([word, form])) for word in words for form, _ in model.forms(word))
    for word, form in dict.fromkeys(forms):
        by_ending[form.removeprefix(word)] += word, form
    alike = sorted(by_ending.values(), key=len, reverse=True)
    steps = (pairs[at : at + 4] for pairs in alike for at in range(0, len(pairs) - 3, 4))
    for a, b, c, answer in chain(_TEXTBOOK, steps):
        with suppress(NearwordError):
            if [word for word, _ in model.analogy(a, b, c, 1, resolve="exact")] == [answer]:
                yield a, b, c, answer
