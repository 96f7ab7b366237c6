"""Proposes what a token, or two together, may have been meant as."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from itertools import pairwise, repeat
from operator import mul
from typing import NamedTuple

from nearword.model.parts import OFFERED, Lexicon, QueryLog
from nearword.search.caching import cached
from nearword.search.correction.context import Context, pair_count
from nearword.search.words import Words
from nearword.text.languages import FAMILIAR_ZIPF, REAL_WORD_ZIPF
from nearword.text.letters import fold, has_digit

WEIGHTS_FILE = files(__package__) / "weights.json"
_KEPT, _SPLITS_KEPT = 10, 4
_LONGEST_WORD, _LONGEST_GUESSED = 24, 40
_SUSPECT_SHARE = 5e-4  # of the corpus; a commoner word is never corrected
_RUNS = re.compile(r"([^\W\d_]{4,})").split  # shorter ones are units and codes
_LINK = "(?:s|n|en|es)?"  # what German puts between a compound's parts
_CERTAIN, _LISTED, _COMPOUND, _RUN_TOGETHER = 30.0, 7.0, 2.0, -0.5  # log odds
_COMMON_ZIPF = 3.7
_GOOD_COUNT = 5

Features = dict[str, float]


class Reading(NamedTuple):
    text: str | None  # None for the typed text itself
    ids: tuple[int, ...]  # of its words; -1 for one that the corpus lacks
    features: Features
    score: float  # log odds against the typed text, before its company is known
    stand_in: int | None = None  # a word whose context counts for it, if the corpus lacks it
    needs_context: bool = False  # the typed word is a good one, which only the rest of the query can impeach


@cache
def fitted_weights() -> dict[str, float]:
    """`benchmarks/fit_corrector.py` writes them."""
    return json.loads(WEIGHTS_FILE.read_bytes())


def _clipped(log_odds: float) -> float:
    return max(-12, min(log_odds, 12))


class Readings:
    def __init__(self, words: Words, context: Context, weights: Mapping[str, float]) -> None:
        self._words, self._context, self._weights = words, context, weights
        stored = self._stored = words.stored
        self._log_total, log = math.log(stored.total_count), stored.parts.get(QueryLog)
        self._asked = log and log.word_shares.data
        self._misspelt = dict(stored.parts[Lexicon].misspellings.tolist())
        self.of_token, self.of_pair = cached(self._of_token), cached(self._of_pair)

    def kept(self, token: str) -> Reading:
        return Reading(None, (self._id(token),), {}, 0)

    def certain(self, text: str, tokens: list[str]) -> Reading:
        return Reading(text, tuple(map(self._id, tokens)), {}, _CERTAIN)

    def retyped(self, at: int, confidence: float) -> Reading:
        odds = math.log(confidence / max(1 - confidence, 1e-6))
        return Reading(self._stored.words[at], (at,), {}, odds)

    def _id(self, token: str) -> int:
        """That of the corpus's own spelling."""
        at = self._words.held(token)
        if at is None:
            at = next(
                (at for at in map(self._words.held, self._words.spellings(token)) if at is not None), None
            )
        return -1 if at is None else at

    def _of_token(self, token: str) -> list[Reading]:
        """The token itself first."""
        kept = self.kept(token)
        if self._stored.is_of_items or " " in token:
            return [kept]
        if (meant := self._misspelt.get(kept.ids[0])) is not None:
            return [kept, Reading(self._stored.words[meant], (meant,), {}, _LISTED)]
        if token.isalpha() or (not has_digit(token) and "-" not in token):
            if (
                kept.ids[0] >= 0
                and not self._words.count(token)
                and (text := self._hyphenated(token, kept.ids[0]))
            ):
                return [kept, Reading(text, kept.ids, {}, _LISTED)]
            if kept.ids[0] < 0 and self._stored.languages.zipf(token) >= REAL_WORD_ZIPF:
                # `treads` keeps the company of the corpus's `tread`.
                kept = kept._replace(stand_in=self._words.form_of(token))
            return [kept, *self._of_word(token, kept.ids[0], kept.stand_in is not None)]
        return [kept] if kept.ids[0] >= 0 or self._words.spellings(token) else [kept, *self._by_runs(token)]

    def _hyphenated(self, token: str, at: int) -> str | None:
        """An engine cuts `rust-oleum` in two, so `rustoleum` finds nothing."""
        text = self._stored.words[at]
        return text if "-" in text and self._words.status[at] == OFFERED else None

    def _of_word(self, token: str, own: int, is_a_form: bool) -> list[Reading]:
        count = self._words.counts[own] if own >= 0 else int(self._words.is_rare(token))
        if count > max(20, _SUSPECT_SHARE * self._stored.total_count):
            return []
        zipf = self._stored.languages.zipf(token)
        typed = {
            "typed: in the corpus": count > 0,
            "typed: log count": math.log(count or 1),
            "typed: zipf": zipf,
            "typed: length": min(len(fold(token)), 12) / 4,
        }
        found = []
        for kind, readings in (
            ("respelt", self._respelt(token, own, count)),
            ("split", self._splits(token, count) if count < 2 else ()),  # or it finds documents as it is
        ):
            shared = {f"{kind}, {name}": value for name, value in typed.items()}
            found += [self._reading(text, ids, features | shared) for text, ids, features in readings]
        if not count:
            found = [self._as_compound(token, reading) for reading in found]
        if zipf >= FAMILIAR_ZIPF or count >= _GOOD_COUNT or is_a_form:
            found = [each._replace(needs_context=len(each.ids) == 1) for each in found]
        return sorted(found, key=lambda reading: -reading.score)[: _KEPT + 2]

    def _as_compound(self, token: str, reading: Reading) -> Reading:
        """`Kaffeemaschine` is a good word, but finds nothing where the corpus writes it apart."""
        parts = fold(reading.text or "").split()
        is_long = len(token) > _LONGEST_WORD  # so it is no word itself
        is_compound = (
            len(parts) > 1
            and reading.score < _COMPOUND
            and (is_long or (min(map(len, parts)) > 3 and self._times_apart(reading.ids) > 1))
            and re.fullmatch(_LINK.join(map(re.escape, parts)), fold(token))
        )
        return reading._replace(features={}, score=_COMPOUND) if is_compound else reading

    def _times_apart(self, ids: tuple[int, ...]) -> int:
        return min(pair_count(self._context.adjacent, a, b) for a, b in pairwise(ids))

    def _respelt(self, token: str, own: int, count: int) -> Iterator[tuple[str, tuple[int, ...], Features]]:
        families, languages = self._context.families, self._stored.languages
        reach = 1 if languages.zipf(token) >= _COMMON_ZIPF else 3 if count < _GOOD_COUNT else 2
        near = self._words.near(token, None if own < 0 else own, reach)  # only commoner words
        found = [
            (odds, self._stored.words[at], edits, at)
            for odds, at, edits in near[:_KEPT]
            if own < 0 or families[own] != families[at]
        ]
        found += [] if count else [(*each, -1) for each in self._words.near_rare(token) if each[2] <= reach]
        if not found:
            return
        best = max(found)[0]
        stem, *stems = languages.stems([token, *(each[1] for each in found)])
        is_word = languages.zipf(token) >= REAL_WORD_ZIPF
        for (odds, word, edits, at), other_stem in zip(found, stems, strict=True):
            if not (is_word and stem and stem == other_stem):  # another form is no mistake
                yield word, (at,), {
                    "respelt": 1,
                    "respelt: odds": _clipped(odds),
                    "respelt: odds against the best": odds - best,
                    "respelt: edits": edits,
                    "respelt: edits of a known word": edits * bool(count),
                    "respelt: odds of a known word": _clipped(odds) * bool(count),
                    "respelt: log share": self._log_share(at) if at >= 0 else -self._log_total,
                    "respelt: too rare to learn": at < 0,
                    "respelt: short": len(fold(token)) < 4,
                    "respelt: cut short": word.startswith(token),
                    "respelt: first letter": word[0] != token[0],
                    "respelt: drops a word": edits > 1 and self._drops_a_word(token, word),
                }  # fmt: skip

    def _drops_a_word(self, token: str, word: str) -> bool:
        rests = {token.removeprefix(word), token.removesuffix(word)} - {token}
        return any(self._words.offered(rest) is not None for rest in rests)

    def _splits(self, token: str, count: int) -> Iterator[tuple[str, tuple[int, ...], Features]]:
        found = dict.fromkeys(self._exact_splits(token), (0.0, 0))
        if not count and len(fold(token)) > 6 and len(token) <= _LONGEST_GUESSED:
            found = dict(self._guessed_splits(token)) | found
        oddness = self._words.speller.oddness(token) if found else 0
        for ids, (odds, edits) in found.items():
            words = self._stored.words.take(ids)
            apart = self._times_apart(ids)
            yield " ".join(words), ids, {
                "split": 1,
                "split: more words": len(ids) - 2,
                "split: log share": sum(map(self._log_share, ids)),
                "split: least log share": min(map(self._log_share, ids)),
                "split: oddness": oddness,
                "split: short words": sum(max(0, 4 - len(fold(word))) for word in words),
                "split: written apart": apart > 0 and not edits,
                "split: edits": edits,
                "split: odds": _clipped(odds),
            }  # fmt: skip

    def _exact_splits(self, token: str) -> list[tuple[int, ...]]:
        """The likeliest ways to cut the token into offered words."""
        best: list[list[tuple[float, int, int, int]]] = [[] for _ in range(len(token) + 1)]
        # A score, where the last word starts, which way led there, and the word.
        best[0].append((0, 0, 0, -1))
        for start in range(len(token)):
            ways = best[start] = sorted(best[start], reverse=True)[:_SPLITS_KEPT]
            for end in (
                range(start + 1, min(len(token) - (not start), start + _LONGEST_WORD) + 1) if ways else ()
            ):
                if (at := self._words.offered(token[start:end])) is not None:
                    cost = self._log_share(at) - 3 * max(0, 3 - len(fold(token[start:end])))
                    best[end] += [(way[0] + cost, start, number, at) for number, way in enumerate(ways)]
        found = []
        for _, start, number, at in sorted(best[-1], reverse=True)[:_SPLITS_KEPT]:
            ids = [at]
            while start:
                _, start, number, at = best[start][number]
                ids.append(at)
            if len(ids) == 2 or len(fold(token)) >= 3 * len(ids):
                found.append(tuple(reversed(ids)))
        return found

    def _guessed_splits(self, token: str) -> Iterator[tuple[tuple[int, ...], tuple[float, int]]]:
        """A word beside a misspelt one."""
        for step in (1, -1):
            cuts = ((token[:cut], token[cut:])[::step] for cut in range(1, len(token)))
            sure = [
                (len(fold(word)) + self._log_share(at) / 2, at, rest)
                for word, rest in cuts
                if (at := self._words.offered(word)) is not None
                and len(fold(word)) > 2
                and len(fold(rest)) > 3
            ]
            for _, at, rest in sorted(sure, reverse=True)[:2]:
                for odds, other, edits in (
                    () if self._words.count(rest) else self._words.near(rest, None, 2)[:2]
                ):
                    yield (at, other)[::step], (odds, edits)

    def _by_runs(self, token: str) -> list[Reading]:
        """`10guage` or `hot-watter`: each long run of letters is read alone, and no digit changes."""
        parts, ids, features, score = _RUNS(token), list[int](), Features(), 0.0
        for at, part in enumerate(parts):
            best = max(self.of_token(part), key=lambda reading: reading.score) if at % 2 else None
            if best and best.text is None and best.ids[0] < 0 and not self._stored.languages.zipf(part):
                return []
            if best:
                parts[at], score = best.text or part, score + best.score
                before, after = parts[at - 1][-1:], parts[at + 1][:1]
                parts[at] = " " * before.isalnum() + parts[at] + " " * after.isalnum()
            ids += best.ids if best else [self._id(part.strip("-_."))] * part.strip("-_.").isalnum()
        if "".join(parts) == token:
            return []
        if not score and min(ids) >= 0 and "-" not in token:  # `10copper` finds nothing, and its parts do
            return [Reading("".join(parts), tuple(ids), {}, _RUN_TOGETHER)]
        features |= {"runs": 1, "runs: score": score, "runs: shortest": min(min(map(len, parts[1::2])), 8)}
        return [self._reading("".join(parts), tuple(ids), features)]

    def _of_pair(self, first: str, second: str) -> list[Reading]:
        """Two tokens that may be one word."""
        if self._stored.is_of_items or not (first.isalpha() and second.isalpha()):
            return []
        words, joined = self._words, first + second
        counts = words.count(first), words.count(second)
        if (at := words.offered(f"{first}-{second}")) is not None and words.offered(joined) is None:
            return [Reading(None, (at,), {}, 0)] if min(counts) < words.counts[at] else []
        if (at := words.offered(joined)) is not None:
            found = [(0.0, at, 0)]
        else:
            near = words.near(joined, None, 2)[:2] if min(counts) < 2 and len(joined) > 5 else []
            found = [
                each
                for each in near
                if abs(len(self._stored.words[each[1]]) - len(joined)) < min(len(first), len(second))
            ]
        apart = pair_count(self._context.adjacent, self._id(first), self._id(second)) if found else 0
        return [
            self._reading(self._stored.words[at], (at,), {
                "joined": 1,
                "joined: log count": math.log(words.counts[at]),
                "joined: log count apart": math.log1p(apart),
                "joined: log count of the rarer": math.log(min(counts) + 0.2),
                "joined: zipf of the rarer": min(map(self._stored.languages.zipf, (first, second))),
                "joined: edits": edits,
                "joined: odds": _clipped(odds),
            })
            for odds, at, edits in found
        ]  # fmt: skip

    def _log_share(self, at: int) -> float:
        """Of the corpus, or of the query log if that is more."""
        share = math.log(max(self._words.counts[at], 1)) - self._log_total
        return max(share, math.log(self._asked[at])) if self._asked and self._asked[at] else share

    def _reading(self, text: str, ids: tuple[int, ...], features: Features) -> Reading:
        weights = map(self._weights.get, features, repeat(0))
        return Reading(text, ids, features, sum(map(mul, weights, features.values())))
