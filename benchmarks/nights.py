"""Simulated nights, good and bad, through the service and with no options.

    python -m benchmarks.nights CORPUS... [--catalogue TITLES] [--release FOLDER]...

A catalogue's titles begin with their brand. A release is a checkout of an earlier one, which trains the first
version before this one takes over its data. The exit status is 1 if a bad night is not held back for its own
reason, or if more than one healthy night in fifty is held back.
"""

import argparse
import json
import os
import random
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.inputs import documents
from benchmarks.report import print_table
from benchmarks.retraining import post
from nearword.text.tokenizer import Tokenizer
from tests.support.server import Server

ERROR = "Error: the upstream service timed out, please try again later"
SEASON = re.compile(r"christmas|holiday|halloween|snow|patio|grill|mower", re.IGNORECASE).search
THRESHOLDS = (50_000, 100_000, 2_000_000, 4_000_000)  # tokens, at which some default changes
HEALTHY = ""

Texts = list[str]


class Night(NamedTuple):
    label: str
    texts: Texts
    reason: str | None = HEALTHY  # a word that the gate must say; None if the night only sets the scene
    fields: dict[str, Any] | None = None


Story = list[Night]  # nights that follow one another, from the first version
Outcomes = defaultdict[tuple[str, bool], list[bool]]  # by label and whether it is bad: was the gate right?


def split(texts: Texts, tokens: float) -> tuple[Texts, Texts]:
    """The first documents, as near to so many tokens as they come; and the others."""
    ends, split_words = [], Tokenizer().split
    for end in accumulate(len(split_words(text)) for text in texts):
        ends.append(end)
        if end >= tokens:
            break
    count = 1 + int(np.argmin(np.abs(np.array(ends) - tokens)))
    return texts[:count], texts[count:]


def shuffled(texts: Texts, chance: random.Random) -> Texts:
    words = " ".join(texts).split()
    mixed = iter(chance.sample(words, len(words)))
    return [" ".join(next(mixed) for _ in text.split()) for text in texts]


def without_brands(titles: Texts) -> Texts:
    largest = dict(Counter(title.split()[0] for title in titles).most_common(6))
    return [title for title in titles if title.split()[0] not in largest]


def stories(first: Texts, rest: Texts, season: Texts, size: int, is_catalogue: bool) -> Iterator[Story]:
    chance, tenth = random.Random(size), split(rest, size / 10)[0]
    yield [Night("another seed", first, fields={"seed": 2})]
    yield [Night("10% growth", first + tenth)]
    yield [Night("10% churn, the oldest first", split(first, size / 10)[1] + tenth)]
    yield [Night("10% churn at random", split(chance.sample(first, len(first)), size / 10)[1] + tenth)]
    yield [Night("a seasonal category comes", first + season), Night("and goes again", first)]
    inflated = first + [ERROR] * 110_000
    yield [
        Night("", inflated, None, {"promote": "always"}),
        Night("the clean export, after an inflated one was forced live", first),
    ]
    days, base = [], {"base": "default"}
    for _ in range(4):
        day, rest = split(rest, size / 25)
        days.append(day)
    cut = " ".join(days[3]).split()[: size // 250]
    yield [
        *(Night("a day's text, with `base`", day, fields=base) for day in days[:3]),
        Night("a day's text cut off at 10%, with `base`", [" ".join(cut)], "shrank", base),
        Night("a day's text shuffled, with `base`", shuffled(days[3], chance), "shuffled", base),
        Night("a full rebuild after those", first + days[0] + days[1] + days[2]),
    ]

    yield [Night("words shuffled", shuffled(first, chance), "shuffled")]
    within = [shuffled([text], chance)[0] for text in first]
    yield [Night("words shuffled within each document", within, "shuffled")]
    broken = set(chance.sample(range(len(first)), round(0.45 * len(first))))
    rows = [ERROR if at in broken else text for at, text in enumerate(first)]
    yield [Night("45% of the rows are one error line", rows, "repeated")]
    yield [Night("110,000 such rows are added", inflated, "repeated")]
    numbered = [f"{ERROR} (request {chance.getrandbits(32):x})" for _ in range(size // 12)]
    yield [Night("error lines with ids are added", first + numbered, "repeated")]
    if is_catalogue:
        yield [Night("the six largest brands are lost", without_brands(first), "vanished")]
    yield [Night("40% smaller each night", split(first, size * 0.6**n)[0], "shrank") for n in (1, 2)]
    yield [
        Night(
            "12% smaller each night: the third", split(first, size * 0.88**n)[0], "shrank" if n == 3 else None
        )
        for n in (1, 2, 3)
    ]


def upgrades(server: Server, first: Texts, rest: Texts, size: int, is_catalogue: bool) -> Iterator[Story]:
    (manifest,) = server.data_dir.glob("models/*/manifest.json")
    after = f"after an upgrade from format {json.loads(manifest.read_bytes())['format']}"
    yield [Night(f"10% churn {after}", split(first, size / 10)[1] + split(rest, size / 10)[0])]
    yield [Night(f"words shuffled {after}", shuffled(first, random.Random(size)), "shuffled")]
    if is_catalogue:
        yield [Night(f"the six largest brands are lost {after}", without_brands(first), "vanished")]


@contextmanager
def serving_from(first: Texts, release: Path | None = None) -> Iterator[Server]:
    """A service whose version 1 was trained on these texts, by that release if one is given."""
    with tempfile.TemporaryDirectory() as scratch:
        if release:
            packages = os.pathsep.join(str(release / folder) for folder in ("", "app", "worker"))
            earlier = Server(Path(scratch), log_level="error", PYTHONPATH=packages, PYTHONSAFEPATH=1)
            try:
                post(earlier, first)
            finally:
                earlier.stop()
        server = Server(Path(scratch), log_level="error")
        try:
            if not release:
                post(server, first)
            server.put("/models/default@1/pin").raise_for_status()
            yield server
        finally:
            server.stop()


def play(server: Server, told: Iterable[Story], where: str, outcomes: Outcomes) -> None:
    for story in told:
        for label, texts, reason, fields in story:
            job = post(server, texts, **fields or {})
            said = " ".join(job["held_back"]["reasons"]) if job["held_back"] else ""
            if reason is not None:
                is_right = reason in said if reason else not said
                outcomes[label, bool(reason)].append(is_right)
                print(f"{'ok   ' if is_right else 'WRONG'} {where}, {label}: {said or 'live'}", flush=True)
        server.put("/models/default/live", json={"version": 1}).raise_for_status()


def simulate(
    corpus: Path, is_catalogue: bool, sizes: list[int], releases: list[Path], outcomes: Outcomes
) -> None:
    texts = [text for text in documents(corpus, 1) if text.strip()]
    seasonal = list(filter(SEASON, texts)) if is_catalogue else texts[::-1]  # or another subject or author
    texts = [text for text in texts if not (is_catalogue and SEASON(text))]
    for size in sizes:
        (first, rest), where = split(texts, size), f"{corpus.name}, {size:,} tokens"
        with serving_from(first) as server:
            season = split(seasonal, size / 10)[0]
            play(server, stories(first, rest, season, size, is_catalogue), where, outcomes)
        for release in releases:
            with serving_from(first, release) as server:
                play(server, upgrades(server, first, rest, size, is_catalogue), where, outcomes)
    for threshold in THRESHOLDS:
        (below, _), (above, rest) = (split(texts, threshold * share) for share in (0.93, 1.07))
        if rest:
            with serving_from(below) as server:
                story = [
                    Night("growing past a default's threshold", above),
                    Night("and shrinking back", below),
                ]
                play(server, [story], f"{corpus.name}, {threshold:,} tokens", outcomes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="*")
    parser.add_argument("--catalogue", type=Path)
    parser.add_argument("--release", type=Path, action="append", default=[])
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000, 300_000, 1_000_000])
    parser.add_argument("--catalogue-sizes", type=int, nargs="+", default=[100_000, 250_000, 500_000])
    given, outcomes = parser.parse_args(), Outcomes(list)
    releases = [release.resolve() for release in given.release]
    for corpus in given.corpora:
        simulate(corpus, False, given.sizes, releases, outcomes)
    if given.catalogue:
        simulate(given.catalogue, True, given.catalogue_sizes, releases, outcomes)

    wrong = {}
    for is_bad, header in (
        (True, ["bad night", "held back, and named"]),
        (False, ["healthy night", "went live"]),
    ):
        rows = {label: found for (label, bad), found in outcomes.items() if bad == is_bad}
        rows["all"] = [right for found in rows.values() for right in found]
        print()
        print_table(header, ([label, f"{sum(found)} of {len(found)}"] for label, found in rows.items()))
        wrong[is_bad] = rows["all"].count(False) / max(1, len(rows["all"]))
    raise SystemExit(bool(wrong[True] or wrong[False] > 1 / 50))


if __name__ == "__main__":
    main()
