"""The Python API: the service's own code, without a service."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from operator import length_hint
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import orjson

from nearword.beir import beir_files
from nearword.choices import ExportFormat
from nearword.corpus.reading.readers import CorpusFile, Reader, ReadOptions
from nearword.errors import InvalidInput, NearwordError
from nearword.evaluation.scores import Score, score
from nearword.evaluation.search_sets import read_search_set
from nearword.evaluation.sets import read_evaluation_set
from nearword.files import write_whole
from nearword.formats.exporting import export_model
from nearword.formats.importing import import_model
from nearword.learning import continuing_options, learn
from nearword.limits import Limits
from nearword.lookups import Model
from nearword.options import Options
from nearword.progress import Progress, no_progress
from nearword.search_logs.reading import Logs

__all__ = ["Model", "NearwordError", "Options", "evaluate", "export", "load", "open_published", "train"]

AnyPath = str | os.PathLike[str]
_JSON_LINE = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
Table = AnyPath | Iterable[os.PathLike[str]] | Iterable[str] | Iterable[Mapping[str, Any]]


def train(
    corpus: AnyPath | Iterable[os.PathLike[str]] | Iterable[str] | Iterable[Sequence[str | int]],
    options: Options | None = None,
    *,
    queries: Table = (),
    clicks: Table = (),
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
        queries: A query log: files, or the queries, or records with `query` and `count`.
        clicks: Files, or records with `query`, the clicked document's `id` or `text`, and `count`.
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
        files, texts = _files_or_items(corpus)
        if not files:
            reading.check_fits_texts()
        logs = Logs.read(
            _table(queries, Path(scratch, "queries")), _table(clicks, Path(scratch, "clicks")), reader, files
        )
        blocks = reader.files(files) if files else reader.texts(_texts(texts, reading.items))
        return Model(learn(reader, blocks, options, Path(scratch), stored, logs=logs).indexed())


def evaluate(
    model: Model,
    file: AnyPath | None = None,
    *,
    judgments: Table = (),
    documents: Table = (),
    queries: Table = (),
    field: str | Sequence[str] = (),
    id_field: str | None = None,
    encoding: str | None = None,
) -> Score:
    """Scores a model on one set.

    Args:
        model: What to score.
        file: Word ratings, analogies or corrections; or a folder in BEIR's layout, which supplies
            whichever of the next three are not given.
        judgments: Rows of a `query`, a document's `id` and a `grade`; or clicks, or TREC qrels.
        documents: The records that are searched, each with an id.
        queries: The `id` and `text` of each query, if the judgments name them by id.
        field: Where a document's text is; by default, in every field of prose.
        id_field: Where a document's id is; by default `id`, or else `_id`.
        encoding: That of the documents, and of any judgments and queries that are not UTF-8.

    Returns:
        What `POST /models/{name}/evaluate` gives for the set.
    """
    given = {"judgments": judgments, "documents": documents, "queries": queries}
    named = [part for part, table in given.items() if length_hint(table, 1)]  # all but the empty
    if file and not Path(file).is_dir():
        if named:
            raise InvalidInput("bad_evaluation_set", f"`{named[0]}` goes with a folder, or without `file`.")
        return score(model, **read_evaluation_set(Path(file).read_bytes(), Path(file).name))
    if file:
        given |= beir_files(Path(file), without=named)
    reading = ReadOptions((field,) if isinstance(field, str) else tuple(field), encoding, id_field=id_field)
    with TemporaryDirectory(prefix="nearword-") as scratch:
        parts = {name: _table(table, Path(scratch, name)) for name, table in given.items()}
        if encoding and Path(scratch, "documents") in (each.path for each in parts["documents"]):
            raise InvalidInput("invalid_option", "`encoding` needs the `documents` as files, not as records.")
        return score(model, **read_search_set(**parts, reader=Reader(reading, model.limits)))


def load(path: AnyPath) -> Model:
    """Opens a model.

    Args:
        path: A folder that `Model.save` wrote, or a fastText, word2vec, GloVe or compact file.

    Returns:
        The model. A folder is mapped into memory; a file is read and indexed.
    """
    if Path(path).is_dir():
        return Model.open(Path(path))
    with TemporaryDirectory(prefix="nearword-") as scratch:
        return Model(import_model(_file(path), Path(scratch), Limits(), no_progress).indexed())


def export(model: Model, path: AnyPath, format: ExportFormat) -> None:
    """Writes a file that fastText, gensim or `load` reads.

    Args:
        model: What to write.
        path: The file, which is replaced only once the new one is whole.
        format: Only `fasttext` and `compact` carry n-grams.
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
    from nearword.registry import Registry
    from nearword.settings import load_settings

    registry = Registry.existing(load_settings(data_dir=data_dir))
    try:
        return registry.open_version(model)
    finally:
        registry.database.engine.dispose()


def _files_or_items(given: AnyPath | Iterable[Any]) -> tuple[list[CorpusFile], Iterable[Any]]:
    if isinstance(given, str | os.PathLike):
        return [_file(given)], ()
    rest = iter(given)
    first = list(islice(rest, 1))
    if first and isinstance(first[0], os.PathLike):
        return [_file(path) for path in chain(first, rest)], ()
    return [], chain(first, rest)


def _table(given: Table, spool: Path) -> list[CorpusFile]:
    """Records go through a file, so that there is one reader."""
    files, records = _files_or_items(given)
    if write_whole(spool, map(_json_line, records)):
        return [CorpusFile(spool, f"{spool.name}.jsonl")]
    return files


def _json_line(record: Any) -> bytes:
    try:
        return orjson.dumps(record, option=_JSON_LINE)
    except orjson.JSONEncodeError:  # it writes no integer past 64 bits
        return f"{json.dumps(record)}\n".encode()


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
