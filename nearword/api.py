"""The Python API: the service's own code, without a service."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nearword.choices import ExportFormat
from nearword.corpus.reading.readers import CorpusFile, Reader, ReadOptions
from nearword.errors import InvalidInput, NearwordError, NotFound
from nearword.files import write_whole
from nearword.formats.exporting import export_model
from nearword.formats.importing import import_model
from nearword.learning import continuing_options, learn
from nearword.limits import Limits
from nearword.lookups import Model
from nearword.options import Options
from nearword.progress import Progress, no_progress

__all__ = ["Model", "NearwordError", "Options", "export", "load", "open_published", "train"]

AnyPath = str | os.PathLike[str]


def train(
    corpus: AnyPath | Iterable[os.PathLike[str]] | Iterable[str] | Iterable[Sequence[str | int]],
    options: Options | None = None,
    *,
    base: Model | None = None,
    field: str | Sequence[str] = (),
    encoding: str | None = None,
    format: str | None = None,
    id_field: str | None = None,
    group_by: str | None = None,
    progress: Progress = no_progress,
    **more_options: Any,
) -> Model:
    """Trains a model in this process.

    Args:
        corpus: A file, several `Path`s, or texts, each a document, which are read once. With
            `items=True`, a document may be a list of ids.
        options: How to train. The same may be given as keywords, such as `dim=50`.
        base: A model whose training is to go on.
        field: Where a record's text is; by default, in every field of prose.
        encoding: The files' encoding, if it is not UTF-8.
        format: The files' format, if it cannot be told from them.
        id_field: Where a record's id is; by default `id`, or else `_id`.
        group_by: A field such as an order's number. The records that share its value are one document.
        progress: Is told each phase, and the share of it that is done.

    Returns:
        The model, ready to be asked.
    """
    stored = base.stored if base else None
    options = continuing_options(replace(options or Options(), **more_options), stored)
    fields = (field,) if isinstance(field, str) else tuple(field)
    reading = ReadOptions(fields, encoding, format, id_field, group_by, bool(options.items))
    reader = Reader(reading, progress=progress)
    with TemporaryDirectory(prefix="nearword-") as scratch:
        learned = learn(reader, _blocks(reader, corpus), options, Path(scratch), stored)
        return Model(learned.indexed())


def load(path: AnyPath) -> Model:
    """Opens a model.

    Args:
        path: A folder that `Model.save` wrote, or a fastText, word2vec or GloVe file.

    Returns:
        The model. A folder is mapped into memory; a file is read and indexed.
    """
    if Path(path).is_dir():
        return Model.open(Path(path))
    with TemporaryDirectory(prefix="nearword-") as scratch:
        return Model(import_model(_file(path), Path(scratch), Limits(), no_progress).indexed())


def export(model: Model, path: AnyPath, format: ExportFormat) -> None:
    """Writes a file that fastText or gensim loads.

    Args:
        model: What to write.
        path: The file, which is replaced only once the new one is whole.
        format: Only `fasttext` carries n-grams.
    """
    write_whole(Path(path), export_model(model.stored, format))


def open_published(model: str = "default", data_dir: AnyPath | None = None) -> Model:
    """Opens a version from a service's database and storage, which the `NEARWORD_*` variables name.

    Args:
        model: `NAME` for the live version, or `NAME@VERSION`.
        data_dir: The service's data folder, in place of `NEARWORD_DATA_DIR`.

    Returns:
        That version. It does not follow later promotions.
    """
    from nearword.db.names import parse_reference
    from nearword.registry import Registry
    from nearword.settings import load_settings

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
    reader.options.check_fits_texts()
    return reader.texts(_texts(chain(first, rest), reader.options.items))


def _file(path: AnyPath) -> CorpusFile:
    return CorpusFile(Path(path), Path(path).name)


def _texts(items: Iterable[object], may_be_baskets: bool) -> Iterator[str | list[Any]]:
    only_file_names = None
    for number, item in enumerate(items):
        if may_be_baskets and isinstance(item, list | tuple):
            yield list(item)
            continue
        if not isinstance(item, str):
            advice = ' For a list of tokens, give " ".join(tokens).' if isinstance(item, list) else ""
            raise InvalidInput("bad_corpus", f"Text {number} is a {type(item).__name__}, not a str.{advice}")
        # Unlike Path.is_file, this does not raise for a text that is too long to be a name.
        only_file_names = only_file_names is not False and os.path.isfile(item)  # noqa: PTH113
        yield item
    if only_file_names:
        raise InvalidInput("bad_corpus", "Each text is a file's name. To train on the files, give `Path`s.")
