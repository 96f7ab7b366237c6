"""From a corpus's text to its tokeniser and its encoded form, as the options ask."""

from collections.abc import Iterable
from pathlib import Path

from nearword.corpus.encoding.encoded import EncodedCorpus
from nearword.corpus.encoding.encoder import encode
from nearword.corpus.encoding.phrases import join_phrases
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
) -> tuple[EncodedCorpus, Tokenizer]:
    """`tokenizer` is that of a model whose training goes on; otherwise the options choose one."""
    tokenizer = tokenizer or Tokenizer(options.tokenizer or "words", options.lowercase is not False)
    corpus = encode(blocks, tokenizer, folder, options.min_count_for, limits, progress)
    if options.phrases:
        corpus = join_phrases(corpus, options.min_count_for(corpus.tokens), limits, progress)
    return corpus, tokenizer
