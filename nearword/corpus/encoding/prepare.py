"""From a corpus's text to its tokeniser and its encoded form, as the options ask."""

import sys
from collections.abc import Iterable
from pathlib import Path

from nearword.corpus.encoding.encoded import EncodedCorpus
from nearword.corpus.encoding.encoder import encode
from nearword.corpus.encoding.phrases import join_phrases
from nearword.corpus.encoding.repeats import FEWEST_KEPT, RepeatFilter
from nearword.corpus.encoding.word_counts import EarlierCounts
from nearword.limits import Limits
from nearword.options import Options
from nearword.progress import Progress
from nearword.text.tokenizer import Tokenizer


def prepare_corpus(
    blocks: Iterable[bytes],
    options: Options,
    folder: Path,
    limits: Limits,
    progress: Progress,
    tokenizer: Tokenizer | None = None,
    earlier: EarlierCounts | None = None,
) -> tuple[EncodedCorpus, Tokenizer]:
    """`tokenizer` and `earlier` are those of a model whose training goes on."""

    def min_count_for(tokens: int) -> int:
        if options.min_count or not earlier:
            return options.min_count_for(tokens)
        return max(earlier.min_count, options.min_count_for(earlier.tokens + tokens))

    tokenizer = tokenizer or tokenizer_for(options)
    # A basket that recurs says what goes together, and lines that run on are no documents.
    keeps_all = options.items or options.boundaries == "concatenate"
    repeats = RepeatFilter(sys.maxsize if keeps_all else max(FEWEST_KEPT, options.min_count or 0))
    corpus = encode(blocks, tokenizer, folder, min_count_for, limits, progress, repeats, earlier)
    if options.phrases:
        corpus = join_phrases(corpus, corpus.min_count, limits, progress)
    return corpus, tokenizer


def tokenizer_for(options: Options) -> Tokenizer:
    return Tokenizer(options.tokenizer or "words", options.lowercase is not False)
