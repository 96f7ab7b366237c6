"""Streams the records of JSON Lines, of a JSON array, or of an object that wraps one."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain, islice
from typing import IO, Any

import orjson

from nearword.corpus.reading.records import Batch, RecordTooLarge, Unreadable, batch_of, squeezed, strings_in

_BLOCKS = 1 << 18, 1 << 16  # the first, from which fields are chosen, and the others, which fit in the cache
_LONGEST_LITERAL = 1000  # or comment; an error this near a block's end may only be the cut
_UNFINISHED = object()
_NUMBER_SHAPES = bytes.maketrans(b"-123456789,[ \t\n", b"0" * 10 + b":" * 5)
_START = re.compile(
    r"""\s*+(\{\s*+["}] | \[\s*+(
        \{\s*+["}] | \[\s*+["{\]] | \]\s*+\[
        | (\[\s*+)?+ (\d++\s*+,\s*+)*+ ("(?:[^"\\\n]|\\.)*+("\s*+[,\]]|\\?\Z) | \d++\s*+\][ ,]*+([\n\]]|\Z))
        | \[[\d\s,]++\]\s*+,\s*+\[
    ))""",
    re.VERBOSE,
)
_OBJECT_LINE = re.compile(r'^\s*\{\s*"[^"\n]*"\s*:')
# Between records may also stand comments, and the fence of a Markdown code block.
_SEPARATORS = re.compile(r"(?:[\s,\ufeff\x1e]++|(?://|#|```).*+\n|```\Z)*+")
_OPENS_OBJECT = re.compile(_SEPARATORS.pattern + r"\{").match
_LINES_OF_LISTS = re.compile(_SEPARATORS.pattern + r'\[[ \t]*+(["\d-].*)?\][\s,]*+\[')


def looks_like_json(head: str) -> bool:
    lines = [line for line in head.split("\n", 40)[:40] if line.strip()]
    return bool(_START.match(head)) or 2 * sum(bool(_OBJECT_LINE.match(line)) for line in lines) > len(lines)


def json_batches(
    text: IO[str], head: str, fields: Collection[str], longest: int, skipped: Counter[str]
) -> Iterator[Batch]:
    blocks: Iterator[list[Any]] = filter(None, _values(text, not _LINES_OF_LISTS.match(head), longest))
    first = list(islice(blocks, 2))
    if list(map(len, first)) == [1] and isinstance(first[0][0], dict) and _OPENS_OBJECT(head):
        first = [_unwrapped(first[0][0], fields, skipped)]
    return map(batch_of, chain(first, blocks))


def _values(text: IO[str], open_arrays: bool, longest: int) -> Iterator[list[Any]]:
    """Each block's values, wherever their lines end. Unlike orjson, `json` reads all that Python writes."""
    decode, values = json.JSONDecoder().raw_decode, list[Any]()
    data, at, lines_before, in_array, ended = "", 0, 0, False, False

    def line(position: int) -> int:
        return lines_before + data.count("\n", 0, position) + 1

    while (at := _SEPARATORS.match(data, at).end()) < len(data) or not ended:  # type: ignore[union-attr]
        if open_arrays and data.startswith("]" if in_array else "[", at):
            at, in_array = at + 1, not in_array
            continue
        try:
            value, end = decode(data, at)
            if end > len(data) - 3 and not ended:  # a number may go on
                value, end = _UNFINISHED, len(data)
        except json.JSONDecodeError as error:
            at_the_end = error.msg.startswith("Unterminated") or error.pos > len(data) - _LONGEST_LITERAL
            if ended or not at_the_end:
                cause = error.msg.removesuffix(" at").removesuffix(" starting")
                raise Unreadable(f"has broken JSON on line {line(error.pos):,}: {cause}") from error
            value, end = _UNFINISHED, len(data)
        except (ValueError, RecursionError) as error:
            raise Unreadable(f"has broken JSON on line {line(at):,}: {error}") from error
        if end - at > longest:
            raise RecordTooLarge(line(at))
        if value is _UNFINISHED:
            yield values
            more = text.read(max(_BLOCKS[bool(data)], end - at))
            data, lines_before, ended = data[at:] + more, line(at) - 1, not more
            values, at = _whole_lines(data, open_arrays) if len(data) <= longest and not in_array else ([], 0)
        else:
            values.append(value)
            at = end
    if in_array:
        raise Unreadable(f"is cut short: its array is still open on line {line(at):,}")
    yield values


def _has_long_integer(data: str) -> bool:
    """One of 20 characters, which may not fit in 64 bits. Every fourth character rules most blocks out."""

    def shapes(text: str) -> bytes:
        # Another letter may pass for a digit here, which only sends the block the slow way.
        low_bytes = text.encode() if text.isascii() else text.encode("utf-16-le", "surrogatepass")[::2]
        return low_bytes.translate(_NUMBER_SHAPES)

    return b"0" * 5 in shapes(data[::4]) and b":" + b"0" * 20 in shapes(f" {data}")


def _whole_lines(data: str, open_arrays: bool) -> tuple[list[Any], int]:
    """The quick way, for a block with one record on each line: its records, and where they end."""
    if _has_long_integer(data):  # orjson would round it to a float
        return [], 0
    *lines, rest = data.split("\n")
    try:
        values = list(map(orjson.loads, filter(None, lines)))
    except orjson.JSONDecodeError:
        return [], 0
    return ([], 0) if open_arrays and list in set(map(type, values)) else (values, len(data) - len(rest))


def _unwrapped(whole: dict[str, Any], fields: Collection[str], skipped: Counter[str]) -> list[Any]:
    """The items of the lists that are most of a lone object, as `hits.hits` is, or `train` and `test`."""
    lists = dict(_lists(whole))
    if not lists:
        return [whole]
    prefix = max(lists, key=lambda path: _size(lists[path]))
    if fields and all(f"{field}.".startswith(f"{prefix}.") for field in fields):
        is_most = 2 * _size(lists[prefix]) > _size(whole)
        return [{prefix: item} for item in lists[prefix]] if is_most else [whole]
    keys = _keys(lists[prefix])
    records, others = list[Any](), list[Any]()
    for path, items in lists.items():
        (records if path == prefix or _are_alike(keys, _keys(items)) else others).extend(items)
    wanted = {squeezed(field.split(".")[0]) for field in fields}
    is_wrapped = 2 * _size(records) > _size(whole) or wanted & set(map(squeezed, keys))
    if not is_wrapped or (wanted & set(map(squeezed, whole)) if fields else "text" in whole):
        return [whole]
    skipped.update("outside_records" for item in others if _size(item))
    return records


def _lists(value: dict[str, Any], above: str = "") -> Iterator[tuple[str, list[Any]]]:
    for key, inner in value.items():
        if isinstance(inner, dict):
            yield from _lists(inner, f"{above}{key}.")
        elif isinstance(inner, list):
            yield above + key, inner


def _keys(items: list[Any]) -> set[str]:
    return {key for item in items if isinstance(item, dict) for key in item}


def _are_alike(keys: set[str], others: set[str]) -> bool:
    return 2 * len(keys & others) >= len(keys | others) > 0


def _size(value: Any) -> int:
    return sum(map(len, strings_in(value)))
