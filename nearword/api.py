"""The Python API: the service's own code, without a service."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nearword.errors import InvalidInput, NearwordError, NotFound
from nearword.files import write_whole
from nearword.formats.exporting import ExportFormat, export_model
from nearword.formats.importing import import_model
from nearword.learning import learn
from nearword.limits import Limits
from nearword.model.queries import Model
from nearword.options import Options
from nearword.progress import Progress, no_progress
from nearword.text.readers import CorpusFile, Reader, ReadOptions

__all__ = ["Model", "NearwordError", "Options", "export", "load", "open_published", "train"]

AnyPath = str | os.PathLike[str]


def train(
    corpus: AnyPath | Iterable[os.PathLike[str]] | Iterable[str],
    options: Options | None = None,
    *,
    base: Model | None = None,
    field: str | Sequence[str] = (),
    encoding: str | None = None,
    format: str | None = None,
    progress: Progress = no_progress,
    **more_options: Any,
) -> Model:
    """Trains on a file, on several `Path`s, or on texts, each a document, which are read once.

    Give options as keywords (`dim=50`), or as `Options`, which a type checker can see into.
    """
    options = replace(options or Options(), **more_options)
    reading = ReadOptions((field,) if isinstance(field, str) else tuple(field), encoding, format)
    reader = Reader(reading, progress=progress)
    with TemporaryDirectory(prefix="nearword-") as scratch:
        learned = learn(
            reader, _blocks(reader, corpus), options, Path(scratch), base.stored if base else None
        )
        return Model(learned.indexed())


def load(path: AnyPath) -> Model:
    """Opens a folder that `Model.save` wrote, or reads a fastText, word2vec or GloVe file."""
    if Path(path).is_dir():
        return Model.open(Path(path))
    with TemporaryDirectory(prefix="nearword-") as scratch:
        return Model(import_model(_file(path), Path(scratch), Limits(), no_progress).indexed())


def export(model: Model, path: AnyPath, format: ExportFormat) -> None:
    """Writes a file that fastText or gensim loads."""
    write_whole(Path(path), export_model(model.stored, format))


def open_published(model: str = "default", data_dir: AnyPath | None = None) -> Model:
    """Opens `NAME`'s live version, or `NAME@VERSION`, from a service's database and storage.

    They are found as the service finds them: by the `NEARWORD_*` variables, and `data_dir`.
    """
    from nearword.registry.names import parse_reference
    from nearword.registry.registry import Registry
    from nearword.registry.settings import load_settings

    settings = load_settings(data_dir=data_dir)
    if not (settings.database_url or (settings.data_dir / "nearword.db").exists()):
        raise NotFound("unknown_model", f"No service has kept its data in {settings.data_dir.resolve()}.")
    registry = Registry(settings)
    try:
        return registry.open_model(registry.versions.catalog().locate(parse_reference(model)).location)
    finally:
        registry.database.engine.dispose()


def _blocks(reader: Reader, corpus: AnyPath | Iterable[Any]) -> Iterator[bytes]:
    if isinstance(corpus, str | os.PathLike):
        return reader.files([_file(corpus)])
    rest = iter(corpus)
    first = list(islice(rest, 1))
    if first and isinstance(first[0], os.PathLike):
        return reader.files([_file(path) for path in chain(first, rest)])
    if reader.options != ReadOptions():
        raise InvalidInput("invalid_option", "`field`, `encoding` and `format` are for files, not texts.")
    return reader.texts(_texts(chain(first, rest)))


def _file(path: AnyPath) -> CorpusFile:
    return CorpusFile(Path(path), Path(path).name)


def _texts(items: Iterable[object]) -> Iterator[str]:
    only_file_names = None
    for number, item in enumerate(items):
        if not isinstance(item, str):
            advice = ' For a list of tokens, give " ".join(tokens).' if isinstance(item, list) else ""
            raise InvalidInput("bad_corpus", f"Text {number} is a {type(item).__name__}, not a str.{advice}")
        # Unlike Path.is_file, this does not raise for a text that is too long to be a name.
        only_file_names = only_file_names is not False and os.path.isfile(item)  # noqa: PTH113
        yield item
    if only_file_names:
        raise InvalidInput("bad_corpus", "Each text is a file's name. To train on the files, give `Path`s.")
