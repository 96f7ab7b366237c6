"""Tokenises, counts and encodes a corpus in one pass over its text.

Text is cut at white space into pieces, such as `Car,`. Only a piece that is new goes through the
tokeniser, so the slow, exact code sees a small part of the text. When the tables of pieces and words
are full they are set aside as a segment and begun again, which bounds memory.
"""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO

import numpy as np

from nearword.arrays import Ids
from nearword.corpus.encoding.blocks import BlockSplitter
from nearword.corpus.encoding.encoded import EncodedCorpus
from nearword.corpus.encoding.interner import BREAK, UNKNOWN, Interner, scan
from nearword.corpus.encoding.redaction import Redactor
from nearword.corpus.encoding.repeats import RepeatFilter
from nearword.corpus.encoding.segments import Segment, in_pieces
from nearword.corpus.encoding.word_counts import EarlierCounts, WordCounts
from nearword.errors import InvalidInput
from nearword.jit import compiled
from nearword.limits import Limits
from nearword.parallel import ahead
from nearword.progress import Progress, no_progress
from nearword.text.tokenizer import Tokenizer

_BLOCKS_AHEAD = 8
_SAMPLE_TOKENS = 20


def encode(
    blocks: Iterable[bytes],
    tokenizer: Tokenizer,
    folder: Path,
    min_count_for: Callable[[int], int],
    limits: Limits,
    progress: Progress = no_progress,
    repeats: RepeatFilter | None = None,
    earlier: EarlierCounts | None = None,
) -> EncodedCorpus:
    """Encodes UTF-8 text, a document a line, into `folder`. `min_count_for` is given its token count."""
    word_counts, stems = WordCounts(folder), list[Path]()
    sample: list[str] = []
    documents = tokens = long_tokens = 0
    splitter, redactor = BlockSplitter(tokenizer, limits), Redactor(tokenizer)
    scanned = ahead(map(scan, map(redactor.cleaned, splitter.blocks(blocks))), _BLOCKS_AHEAD)
    remaining = ahead(in_pieces(scanned, tokenizer.spaced_lines), _BLOCKS_AHEAD)
    in_document, more = False, True
    while more:
        segment, more = Segment(), False
        stems.append(folder / f"segment-{len(stems)}")
        with stems[-1].with_suffix(".ids").open("wb") as file:
            for pieces in remaining:
                ids = segment.encode(pieces)
                ids = repeats.thin(pieces.block, ids, segment.words, segment.counts) if repeats else ids
                is_word = np.concatenate(([in_document], ids != BREAK))
                documents += int(np.count_nonzero(is_word[1:] > is_word[:-1]))
                in_document = bool(is_word[-1])
                sample = sample or _sample(ids, segment.words, limits)
                file.write(ids.data)
                if more := pieces.ends_segment:
                    break
        counts = segment.counts[: segment.words.count]
        too_long = segment.words.lengths() > limits.token_bytes
        long_tokens += int(counts[too_long].sum())
        counts[too_long] = 0
        tokens += int(counts.sum())
        word_counts.add(segment.words, counts)
        stems[-1].with_suffix(".words").write_bytes(segment.words.lines())
        del segment

    progress("counting", 0)
    min_count = min_count_for(tokens)
    words, counts, rare = word_counts.frequent(min_count, limits.vocabulary, earlier)
    _check_usable(tokens, len(words), min_count)
    vocabulary = Interner()
    vocabulary.ids("\n".join(words).encode())
    with (path := folder / "tokens.int32").open("wb") as file:
        for number, stem in enumerate(stems):
            progress("counting", number / len(stems))
            _renumber(stem, vocabulary, file)
    found = repeats.found() if repeats else None
    skipped = {
        "long_token": long_tokens - splitter.long_tokens_cut,
        "rare_word": tokens - int(counts.sum()),
        "repeated_document": found.dropped if found else 0,
        "secret": redactor.count,
    }
    skipped = {reason: count for reason, count in skipped.items() if count}
    return EncodedCorpus(path, words, counts, documents, tokens, skipped, sample, rare, found, min_count)


def _sample(ids: Ids, words: Interner, limits: Limits) -> list[str]:
    first = words.lines(ids[ids != BREAK][:_SAMPLE_TOKENS].astype(np.intp))
    return [token.decode() for token in first.split() if len(token) <= limits.token_bytes]


def _check_usable(tokens: int, vocabulary: int, min_count: int) -> None:
    if not tokens:
        raise InvalidInput("no_usable_text", "The corpus holds no words.")
    if vocabulary < 2:
        raise InvalidInput(
            "no_usable_text",
            f"Training needs two different words that occur at least {min_count} times; this corpus "
            f"of {tokens:,} tokens has {vocabulary}. Add text or lower `min_count`.",
        )


def _renumber(stem: Path, vocabulary: Interner, out: IO[bytes]) -> None:
    """Writes a segment's tokens as vocabulary ids, without rare words and empty documents."""
    words, ids = stem.with_suffix(".words"), stem.with_suffix(".ids")
    final = np.append(vocabulary.ids(words.read_bytes(), add=False)[::2], np.int32(BREAK))
    with ids.open("rb") as file:
        while len(tokens := np.fromfile(file, np.int32, 1 << 18)):
            out.write(_renumbered(tokens, final).data)
    words.unlink()
    ids.unlink()


@compiled()
def _renumbered(tokens: Ids, final: Ids) -> Ids:
    size, before = 0, 0
    for token in tokens:
        word = tokens[size] = final[token]
        is_kept = (word != UNKNOWN) & ((word != BREAK) | (before != BREAK))
        size, before = size + is_kept, word if is_kept else before
    return tokens[:size]
