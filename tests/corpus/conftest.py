import pytest

from nearword.corpus.reading.readers import CorpusFile, Reader, ReadOptions
from nearword.limits import Limits
from nearword.text.tokenizer import Tokenizer


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")

    def saved(*contents, name=""):
        files = [CorpusFile(folder / str(number), name) for number in range(len(contents))]
        for file, content in zip(files, contents, strict=True):
            file.path.write_bytes(content.encode() if isinstance(content, str) else content)
        return files

    return saved


@pytest.fixture(scope="module")
def read(saved):
    """Gives each document's tokens, and keeps its reader as `read.reader`."""

    def read(*contents, name="", limits=None, **options):
        read.reader = Reader(ReadOptions(**options), limits or Limits())
        tokenizer = Tokenizer("whitespace" if options.get("items") else "words")
        lines = b"".join(read.reader.files(saved(*contents, name=name))).decode().split("\n")
        return [tokens for line in lines if (tokens := tokenizer.split(line))]

    return read
