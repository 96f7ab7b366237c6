"""Makes documents of records: from the fields that the caller named, or else from all that hold prose."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import compress
from statistics import fmean
from typing import NamedTuple

from nearword.corpus.reading import baskets
from nearword.corpus.reading.options import ReadOptions
from nearword.corpus.reading.prose import gaps, is_personal, is_prose, sample_text
from nearword.corpus.reading.records import OWN, Batch, Unreadable, as_ids, folded, listed, rest_of, texts_of
from nearword.errors import InvalidInput

_ENOUGH_VALUES, _MOST_VALUES = 100, 1000
_MOST_JUDGED, _MOST_READ = 2000, 200  # fields
_LONGEST_ITEM_NAME = 8  # words


class Documents(NamedTuple):
    texts: list[str]
    keys: list[str]  # their ids or groups, if those are needed; "" for none


@dataclass
class FieldPicker:
    """Serves all the files of one corpus, since a named field need not be in each of them."""

    options: ReadOptions
    skipped: Counter[str]
    used: dict[str, None] = field(default_factory=dict)  # the fields that gave text, in order
    _seen: dict[str, None] = field(default_factory=dict)
    _keys_found: bool = False

    def documents(self, batches: Iterable[Batch], file: str, with_ids: bool) -> Iterator[Documents]:
        """One for each record that has text."""
        choice, records, with_text, kept = _Choice(self.options, file), 0, 0, 0
        for batch in batches:
            choice.look_at(batch)
            texts = self._texts(batch, choice)
            needed = with_ids or self.options.group_by or (self.options.id_field and not self._keys_found)
            keys = self._keys(batch) if needed else []
            records += batch.size
            texts, keys = self._only_with(texts, "no_text", texts, keys)
            with_text += len(texts)
            if self.options.group_by:
                texts, keys = self._only_with(keys, "no_group", texts, keys)
            kept += len(texts)
            if texts:
                yield Documents(texts, keys)
        self._seen |= choice.seen
        if not records:
            self.skipped["empty_file"] += 1
        elif not with_text:
            where = listed(filter(None, choice.fields)) or "any field"
            raise _missing(f"No record of {file} has text in {where}", choice.seen)
        elif not kept:
            raise _missing(f"No record of {file} has {self.options.group_by!r} to group by", choice.seen)

    def check_all_used(self) -> None:
        if unused := [name for name in self.options.field if name not in self.used]:
            raise _missing(f"No record of the corpus has text in {listed(unused)}", self._seen)
        if (key := self.options.group_by or self.options.id_field) and not self._keys_found:
            raise _missing(f"No record of the corpus has a value in {key!r}", self._seen)

    def _texts(self, batch: Batch, choice: "_Choice") -> list[str]:
        columns = []
        for name in choice.fields:
            if self.options.items:
                texts = baskets.basket_texts(batch.at(name), choice.splitter)
            else:
                texts = texts_of(batch.at(name), deep=bool(self.options.field))
            if any(texts):
                self.used[name] = None
                columns.append(texts)
        if len(columns) > 1:
            return list(map(str.strip, map(" ".join, zip(*columns, strict=True))))
        return columns[0] if columns else [""] * batch.size

    def _keys(self, batch: Batch) -> list[str]:
        name, *others = _key_fields(self.options)
        keys = texts_of(batch.at(name))
        for other in () if all(keys) else others:
            keys = [key or second for key, second in zip(keys, texts_of(batch.at(other)), strict=True)]
        self._keys_found = self._keys_found or any(keys)
        return as_ids(keys)

    def _only_with(self, values: list[str], reason: str, texts: list[str], keys: list[str]) -> Documents:
        if all(values):
            return Documents(texts, keys)
        self.skipped[reason] += values.count("")
        return Documents(list(compress(texts, values)), list(compress(keys, values)))


class _Choice:
    """The fields to read in one file. One that is absent or empty at first is judged when it has values."""

    def __init__(self, options: ReadOptions, file: str) -> None:
        self.fields, self.seen = list(options.field), dict[str, None]()
        self.splitter: baskets.Splitter | None = None
        self._options, self._file = options, file
        self._samples: dict[str, list[str]] = {}  # by path, as it was first spelt
        self._spellings: dict[str, str] = {}
        self._arrays, self._settled = set[str](), set[str]()

    def look_at(self, batch: Batch) -> None:
        first = not self._samples
        if not first and (self._options.field or self._options.items):
            return
        for path in self._sampled(batch):
            texts = self._samples[path]
            is_open = not (self._options.field or self._options.items or self._is_key(path))
            if is_open and path not in self.fields and is_prose(path, texts):
                self.fields.append(path)
            if path in self.fields or len(texts) >= _ENOUGH_VALUES:
                self._settled.add(folded(path))
        if first and batch.size == 1 and any(path.endswith(".0") for path in self.fields):
            raise Unreadable('holds columns, not records. In pandas, save it with orient="records"')
        if len(self.fields) > _MOST_READ:
            raise _unclear(f"{self._file} has text in over {_MOST_READ} fields", self.seen)
        if first and self._samples:
            if self._options.items:
                self._choose_items(batch)
            elif not self._options.field:
                self._check_not_order_lines()
                self.fields = self.fields or [self._only_candidate()]
                self._settled.update(map(folded, self.fields))

    def _sampled(self, batch: Batch) -> list[str]:
        """Takes more values of the fields that are not settled, and returns those that had any."""
        paths: dict[str, None] = {}
        for path, values in batch.leaves(self._is_unsettled):
            path, values = self._spellings.setdefault(folded(path), path), values[:_MOST_VALUES]
            self._samples.setdefault(path, []).extend(map(sample_text, values))
            self.seen[path] = paths[path] = None
            if list in map(type, values):
                self._arrays.add(path)
        return list(paths)

    def _is_unsettled(self, path: str) -> bool:
        has_room = len(self._spellings) < _MOST_JUDGED or folded(path) in self._spellings
        return has_room and (folded(path) not in self._settled or path == OWN)

    def _is_key(self, path: str) -> bool:
        top = path.partition(".")[0]
        keys = _key_fields(self._options)
        return bool(path) and any(rest_of(key, name) == "" for key in keys for name in (path, top) if name)

    def _only_candidate(self) -> str:
        """With no prose: the wordiest labels, or else the one array, or the one field of strings."""
        samples = {path: texts for path, texts in self._samples.items() if not self._is_key(path)}
        words = Counter({path: sum(gaps(texts)) for path, texts in samples.items()})
        strings = [path for path, texts in samples.items() if any(map(str.isalpha, "".join(texts)))]
        wordy = [path for path, count in words.items() if count > 0.85 * words.total()]
        arrays = [path for path in samples if path in self._arrays and "." not in "".join(samples[path])]
        items = baskets.item_fields(samples) if self._options.group_by else []
        for candidates in (items, wordy, arrays, strings, list(samples)):
            if len(candidates) != 1:
                continue
            if (
                candidates[0] in (*items, *arrays)
                or len(self._samples) == 1
                or not is_personal(candidates[0])
            ):
                return candidates[0]
        raise _unclear(f"It is not obvious which field of {self._file} holds the text", self.seen)

    def _check_not_order_lines(self) -> None:
        order = None if self._options.group_by else baskets.order_field(self._samples)
        if order and any(baskets.names_one_item(path) and path not in self._arrays for path in self._samples):
            lengths = (fmean(len(text.split()) for text in self._samples[path]) for path in self.fields)
            if all(length < _LONGEST_ITEM_NAME for length in lengths):
                raise Unreadable(f"{baskets.order_lines(order)}. To train on its words, name a `field`")

    def _choose_items(self, batch: Batch) -> None:
        paths = [path for path in self._samples if not self._is_key(path)]
        arrays = [path for path in paths if path in self._arrays]
        self.fields = self.fields or baskets.item_fields(paths)
        self.fields = self.fields or next((each for each in (arrays, paths) if len(each) == 1), [])
        if not self.fields:
            raise _unclear(f"It is not obvious which field of {self._file} holds the items", self.seen)
        if len(self.fields) == 1 and not self._options.group_by:
            values = batch.at(self.fields[0])[:_MOST_VALUES]
            if baskets.names_one_item(self.fields[0]) and list not in map(type, values):
                raise baskets.order_lines(baskets.order_field(self._samples))
            self.splitter = baskets.splitter(values)


def _key_fields(options: ReadOptions) -> list[str]:
    return [named] if (named := options.group_by or options.id_field) else ["id", "_id"]


def _unclear(cause: str, seen: Iterable[str]) -> InvalidInput:
    advice = f"Name one or more with `field`, or say format=text if the file is plain text. {baskets.ADVICE}."
    return InvalidInput("ambiguous_field", f"{cause}. {_fields_seen(seen)} {advice}")


def _missing(cause: str, seen: Iterable[str]) -> InvalidInput:
    return InvalidInput("unknown_field", f"{cause}. {_fields_seen(seen)}")


def _fields_seen(seen: Iterable[str]) -> str:
    if names := listed(filter(None, seen)):
        return f"The fields seen are {names}."
    return "No fields with text were seen."
