"""Adds what a query log and clicks teach to a model."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import sparse

from nearword.lookups import Model
from nearword.model.parts import Sample
from nearword.model.stored import StoredModel
from nearword.progress import Progress
from nearword.search.building.click_weights import MOST_FITTED, click_factors
from nearword.search.building.clicks import Stems, learn_from_clicks
from nearword.search.building.log_statistics import MOST_QUERIES, LogStatistics, Synonym
from nearword.search.building.text_table import passages_of
from nearword.search.building.unindexed import UnindexedModel
from nearword.search.caching import cached
from nearword.search_logs.reading import Logs
from nearword.text.codes import parts_of
from nearword.text.languages import LISTED_ZIPF, REAL_WORD_ZIPF
from nearword.text.letters import has_digit
from nearword.text.secrets import replace_secrets

_WELL_KNOWN = 20  # uses; the corpus then has a say in a word's synonyms


def with_logs(model: UnindexedModel, logs: Logs, progress: Progress) -> UnindexedModel:
    """Queries are corrected first, so that no misspelling is learnt."""
    draft = Model(model.draft())
    stored, earlier = draft.stored, model.from_logs
    clicked = Counter[str]()
    for (query, _), count in logs.clicks.items():
        clicked[query] += count
    typed, meant = [*logs.queries, *dict(clicked.most_common(MOST_QUERIES))], {}
    for number, query in enumerate(typed):
        progress("logs", number / len(typed))
        meant[query] = _as_meant(draft, query)

    queries = earlier.queries.copy()
    for query, count in (logs.queries or clicked).items():
        queries[meant.get(query, "")] += count
    del queries[""]
    synonyms, weights = _from_clicks(draft, logs.clicks, meant) if logs.clicks else ([], {})
    synonyms += [each for each in earlier.synonyms if each.word not in weights]
    factors = _factors(stored, logs.clicks, meant) if logs.clicks else {}
    # An earlier weight holds its own factor, and stands until its word is asked for again.
    weights = (
        factors | earlier.weights | {word: each * factors.get(word, 1) for word, each in weights.items()}
    )

    anchors = defaultdict[str, dict[int, float]](dict)
    for word, other, score, _ in synonyms:
        if word not in stored.words and (at := stored.words.find(other)) is not None:
            anchors[word][at] = score
    clicked_words = set(anchors)
    for query, count in queries.items():
        ids = stored.words.find_all(words := query.split()).tolist()
        for word, own in zip(words, ids, strict=True):
            if own < 0 and word not in clicked_words and stored.languages.zipf(word) >= REAL_WORD_ZIPF:
                for at in filter((-1).__ne__, ids):
                    anchors[word][at] = anchors[word].get(at, 0) + count / np.sqrt(stored.counts[at] + 1)
    model = replace(model, from_logs=LogStatistics(queries, synonyms, weights))
    if not anchors:
        return model
    entries = [(row, at, weight) for row, near in enumerate(anchors.values()) for at, weight in near.items()]
    rows, columns, values = zip(*entries, strict=True)
    return model.with_known_words(
        list(anchors),
        sparse.csr_array((values, (rows, columns)), (len(anchors), len(stored.words)), np.float32),
    )


def _as_meant(model: Model, query: str) -> str:
    if len(query) > model.limits.query_characters or replace_secrets(query, "")[1]:
        return ""
    return " ".join(model.stored.tokenizer.split(model.corrector.paths(query)[0].text))


class _Stemmer:
    """Gives a word's forms one stem, and notes the spellings that each stem was seen in."""

    def __init__(self, model: Model) -> None:
        self._stored, self._tables = model.stored, model.tables
        self.spellings = defaultdict[str, dict[str, None]](dict)
        self.stems, self.commonest = cached(self._stems, None), cached(self._commonest, None)
        self._of_token = cached(self._stem_token, None)

    def _stems(self, text: str) -> Stems:
        return frozenset(
            stem for token in self._stored.tokenizer.split(text) for stem in self._of_token(token)
        )

    def _commonest(self, stem: str) -> str:
        return max(self.spellings[stem], key=self._tables.words.count)

    def _stem_token(self, token: str) -> list[str]:
        parts = [part for part in parts_of(token) if part]
        heads = [
            part if at is None else self._stored.words[self._tables.context.families[at]]
            for part, at in zip(parts, map(self._tables.words.held, parts), strict=True)
        ]
        stems = self._stored.languages.stemmed(heads)
        for stem, part in zip(stems, parts, strict=True):
            self.spellings[stem][part] = None
        return stems


def _from_clicks(
    model: Model, clicks: Counter[tuple[str, str]], meant: dict[str, str]
) -> tuple[list[Synonym], dict[str, float]]:
    stemmer, by_query = _Stemmer(model), defaultdict[Stems, Counter[Stems]](Counter)
    for (query, text), count in clicks.items():
        by_query[stemmer.stems(meant.get(query, ""))][stemmer.stems(text)] += count
    brands = _brands(stemmer, {text for _, text in clicks})
    synonyms, weights = learn_from_clicks(by_query.items(), partial(_may_pair, model, stemmer, brands))
    asked = {part for query in meant.values() for part in parts_of(query)}
    return (
        [
            each._replace(word=word, other=stemmer.commonest(each.other))
            for each in synonyms
            for word in stemmer.spellings[each.word]
            if word in asked and _is_well_spelt(model, word)
        ],
        {word: weight for stem, weight in weights.items() for word in stemmer.spellings[stem]},
    )


def _brands(stemmer: _Stemmer, titles: set[str]) -> set[str]:
    """Titles begin with their brand, which stands for no other word of the catalogue."""
    found_in = Counter(stem for title in titles for stem in stemmer.stems(title))
    leads = Counter(stem for title in titles for stem in stemmer.stems("".join(title.split()[:1])))
    return {stem for stem, count in leads.items() if count > found_in[stem] / 2}


def _may_pair(model: Model, stemmer: _Stemmer, brands: set[str], stem: str, other: str) -> bool:
    stored, words = model.stored, model.tables.words
    word, synonym = stemmer.commonest(stem), stemmer.commonest(other)
    if any(len(each) < 2 or has_digit(each) or stored.languages.is_grammar(each) for each in (word, synonym)):
        return False
    if synonym in [stored.words[at] for _, at, _ in words.near(word)[:3]]:
        return True
    if words.count(word) >= _WELL_KNOWN and not model.tables.relations.could_replace(word, synonym):
        return False
    is_doubtful = words.count(word) > 1 or stored.languages.zipf(synonym) < REAL_WORD_ZIPF
    return not (other in brands and is_doubtful)


def _is_well_spelt(model: Model, word: str) -> bool:
    words = model.tables.words
    if words.offered(word) is not None or model.stored.languages.zipf(word) >= LISTED_ZIPF:
        return True
    return not any(odds > 0 for odds, _, _ in words.near(word)[:1])


def _factors(
    stored: StoredModel, clicks: Counter[tuple[str, str]], meant: dict[str, str]
) -> dict[str, float]:
    def ids(text: str) -> tuple[int, ...]:
        return tuple(at for at in stored.words.find_all(stored.tokenizer.split(text)).tolist() if at >= 0)

    by_query = defaultdict[str, Counter[tuple[int, ...]]](Counter)
    for (query, text), count in clicks.most_common():
        if len(by_query) < MOST_FITTED or query in by_query:
            by_query[query][ids(text)] += count
    passages = passages_of(stored, stored.parts[Sample].tokens)
    factors = click_factors(passages, ((ids(meant.get(query, "")), each) for query, each in by_query.items()))
    return dict(zip(stored.words, factors.tolist(), strict=True))
