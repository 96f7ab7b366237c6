import bz2
import csv
import gzip
import json
import lzma
from contextlib import suppress
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nearword.corpus.reading import json_records, markup
from nearword.corpus.reading.archives import zstd
from nearword.corpus.reading.readers import ReadOptions
from nearword.errors import InvalidInput, TooLarge
from nearword.limits import Limits
from nearword.text.tokenizer import Tokenizer
from tests.support import writers
from tests.support.writers import tarred, workbook, xml, zipped

TEXTS = [
    "The red car drove down the road, fast.",
    '"Good" coffee & tea; sold at the café',
    "Ёжик идёт по дороге домой",
    "자동차가 길을 달린다 if a<b and List<String> stays",
    "We don't like rain in the morning",
]
DOCUMENTS = [Tokenizer().split(text) for text in TEXTS]
RECORDS = [{"id": number, "sku": f"A{number}", "text": text} for number, text in enumerate(TEXTS)]
PLAIN = "\n".join(TEXTS).encode()


def jsonl(records=RECORDS, **style):
    return writers.jsonl(records, **style)


def table(records=RECORDS, **style):
    return writers.table(records, **style)


def parquet(records=RECORDS):
    return writers.parquet(records)


def renamed(name):
    return [{"id": record["id"], name: record["text"]} for record in RECORDS]


def in_html(text):
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace("é", "&#233;").replace("red", "<b>r</b>ed")
    text = text.replace(" the ", "<br>the&nbsp;")
    return f'<div class="a>b"><style>p {{ color: blue }}</style><p>{text}</p></div>'


HITS = [{"_index": "shop", "_id": "x1", "_source": record} for record in renamed("title")]
MARKED_UP = [record | {"text": in_html(record["text"])} for record in RECORDS]
FILES = {
    "plain.txt": PLAIN,
    "windows.txt": b"\xef\xbb\xbf" + PLAIN.replace(b"\n", b"\r\n\r\n"),
    "old-mac.txt": PLAIN.replace(b"\n", b"\r"),
    "colours.txt": PLAIN.replace(b"red", b"\x1b[1;31mred\x1b[0m"),
    "lines.jsonl": jsonl(),
    "lines-of-json.txt": b"\xef\xbb\xbf\n" + jsonl(ensure_ascii=False),
    "from-pandas.jsonl": jsonl([record | {"price": float("nan"), "cut": "\ud83d"} for record in RECORDS]),
    "indented.jsonl": jsonl(indent=2),
    "other-name.jsonl": jsonl(renamed("description")),
    "key-case.jsonl": jsonl(RECORDS[:3]) + jsonl(renamed("Text")[3:]),
    "tokens.jsonl": jsonl(DOCUMENTS),
    "array.json": json.dumps(RECORDS).encode(),
    "fenced.json": b"```json\n// saved today\n" + json.dumps(RECORDS, indent=1).encode() + b"\n```",
    "strings.json": json.dumps(TEXTS).encode(),
    "wrapped.json": json.dumps({"texts": TEXTS}).encode(),
    "search-response.json": json.dumps({"took": 3, "hits": {"total": 5, "hits": HITS}}).encode(),
    "export.ndjson": jsonl(HITS),
    "commas.csv": table(),
    "other-name.csv": table(renamed("Product description")),
    "semicolons.csv": b"\xef\xbb\xbfsep=;\r\n" + table(delimiter=";", quoting=csv.QUOTE_ALL),
    "titled.csv": b"Shop export,,\r\n,,\r\n" + table(renamed("details")) + b",,\r\n",
    "line-in-cell.csv": table(
        [record | {"text": record["text"].replace(" ", "\n", 1)} for record in RECORDS]
    ),
    "one-column.csv": table([{"text": text} for text in TEXTS]),
    "tabs.tsv": table(delimiter="\t"),
    "unquoted.tsv": "".join(f"{n}\t{text}\n" for n, text in [("id", "text"), *enumerate(TEXTS)]).encode(),
    "half-quoted.tsv": "".join(["id\ttext\n", *(f'7\t"{text}\n' for text in TEXTS)]).encode(),
    "table.parquet": parquet(),
    "nested.parquet": parquet(HITS),
    "binary.parquet": parquet([{"text": text.encode(), "picture": bytes(range(256))} for text in TEXTS]),
    "book.xlsx": workbook(RECORDS),
    "joined.csv": table(RECORDS[:2]) + table(RECORDS[2:]),
    "feed.xml": xml(RECORDS),
    "html.xml": xml(MARKED_UP),
    "escaped.csv": table([record | {"text": escape(record["text"])} for record in MARKED_UP]),
    "page.html": b"<!DOCTYPE html><html><!-- a\nnote --><script>\nif (a<b) go()\n</script><body><x-card>"
    + "\n".join(map(in_html, TEXTS)).encode(),
    "html.txt": "\n".join(map(in_html, TEXTS)).encode(),
    "html.jsonl": jsonl(MARKED_UP),
    "html.csv": table(MARKED_UP),
    "html.parquet": parquet(MARKED_UP),
}
PACKINGS = {
    "gzip": lambda data: gzip.compress(data[:9], mtime=0) + gzip.compress(data[9:], mtime=0),
    "bzip2": lambda data: bz2.compress(data[:9]) + bz2.compress(data[9:]),
    "xz": lzma.compress,
    "zstd": lambda data: zstd.compress(data[:9]) + zstd.compress(data[9:]),
    "zip": lambda data: zipped({"folder/": b"", "folder/corpus": data, "__MACOSX/._corpus": b"\xff"}),
    "tar": lambda data: tarred({"./corpus": data, "./.DS_Store": b"\xff"}),
    "zip in tar.gz": lambda data: gzip.compress(tarred({"a": zipped({"b": data})}), mtime=0),
}


@pytest.mark.parametrize("name", FILES)
def test_the_same_text_in_every_format_with_its_name_or_without(read, name):
    assert read(FILES[name], name=name.upper()) == DOCUMENTS
    if name != "fenced.json":
        assert read(FILES[name]) == DOCUMENTS


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize("name", ["plain.txt", "lines.jsonl", "commas.csv", "table.parquet", "book.xlsx"])
def test_packed_files(read, name, packing):
    assert read(PACKINGS[packing](FILES[name])) == DOCUMENTS


@pytest.mark.parametrize("delimiter", ",\t")
def test_a_table_of_long_quoted_documents(read, delimiter):
    text = 'She said "so",\tthen\nleft. ' * 4000
    records = [{"article": text, "id": number} for number in range(4)]
    assert read(table(records, delimiter=delimiter), name="a.csv") == [Tokenizer().split(text)] * 4


def test_a_table_without_a_header(read):
    assert read(table(header=False), name="a.csv") == DOCUMENTS
    assert read(table(header=False), format="csv", field=("3",)) == DOCUMENTS


def test_several_files_of_different_formats(read):
    archive = zipped({"a.csv": table(), "b.txt": PLAIN, ".hidden": b"x", "empty.json": b"[]"})
    assert read(PLAIN, archive, jsonl([*RECORDS, {"id": 9, "text": None}])) == DOCUMENTS * 4
    assert read.reader.skipped == {"hidden_file": 1, "empty_file": 1, "no_text": 1}
    assert read.reader.fields == ["text"]


@pytest.mark.parametrize(
    "text",
    [
        "red car, fast\nblue bus, slow\ngreen van, late\n",
        "eyes, nose, ears\nhead, body, legs\nhand, foot, knee\n",
        "[1] A footnote\n{a set} of words\n",
        '["Hello" he said\n',
        "Use the <style> tag.\nWords between.\nClose it with </style> again.\n",
        "BZh is a noise\nPAR1 is a gene\n",
    ],
)
def test_prose_that_resembles_another_format_keeps_its_words(read, text):
    lines = text.replace("<style>", "").replace("</style>", "").splitlines()
    assert read(text.encode()) == [Tokenizer().split(line) for line in lines]


def test_fields_take_dotted_paths_and_arrays(read):
    record = {"_source": {"title": "One", "tags": ["two", "three"], "a.b": [{"c": "four"}, {"c": ["five"]}]}}
    fields = ("_source.Title", "_source.tags[]", "_source.a.b.c")
    for data in jsonl([record] * 2), json.dumps({"hits": {"hits": [record] * 2}}).encode():
        assert read(data, field=fields) == [["one", "two", "three", "four", "five"]] * 2
    response = FILES["search-response.json"]
    assert read(response, field=("hits.hits._source.title",)) == DOCUMENTS
    assert read(table(), jsonl(renamed("body")), field=("text", "body")) == DOCUMENTS * 2


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "gb18030"])
def test_other_encodings_must_be_named(read, encoding):
    data = table().decode().encode(encoding)
    assert read(data, encoding=encoding) == DOCUMENTS
    with pytest.raises(InvalidInput, match="`encoding`"):
        read(data)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("name", ["plain.txt", "lines.jsonl", "tabs.tsv", "feed.xml"])
def test_a_byte_order_mark_says_utf_16(read, name, encoding):
    assert read(f"\ufeff{FILES[name].decode()}".encode(encoding)) == DOCUMENTS


BROKEN = {
    "not UTF-8 text at byte 1,200,000": b"word " * 240_000 + b"\xff more",
    "not UTF-8 text at byte 7": b"\xef\xbb\xbfcaf \xc3",
    "not UTF-8 text at byte 1": "plain words".encode("utf-16-le"),
    "broken JSON on line 15,001": jsonl(RECORDS * 3000) + b'{"text": "cut\n' + jsonl(),
    "broken JSON on line 5": jsonl()[:-9],
    "broken JSON on line 1": b"A title\n" + jsonl(),
    "array is still open": json.dumps(RECORDS).encode()[:-1],
    "recursion": b'{"a":' * 100_000,
    "4 cells on line 7": table() + b"5,A5,not,quoted\n",
    "3 cells on line 2": b"id,text\n1,one, two\n2,three, four\n",
    "broken quotes in the row on line 7": table() + b'5,A5,"cut',
    "Parquet file that is cut short": parquet()[:-20],
    "cut short or damaged after unpacked byte": gzip.compress(PLAIN)[:-3],
    "goes on after": bz2.compress(PLAIN) + b"BZh9" + b"x" * 300_000,
    "archive that is cut short": zipped({"a": PLAIN})[:-30],
    "header at byte 1,024": tarred({"a": PLAIN, "b": PLAIN})[:1024],
    "/inner.txt is not UTF-8": zipped({"a": PLAIN, "inner.txt": b"\xff"}),
    "broken XML on line 7": xml(RECORDS)[:-20],
    "workbook that cannot be read": zipped({"xl/workbook.xml": b"<"}),
    "binary values that are not UTF-8": parquet([{"text": b"good words here"}, {"text": b"caf\xe9 words"}]),
    "office document": zipped({"[Content_Types].xml": b"<Types/>"}),
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_file_fails_with_its_name_and_position(read, cause):
    with pytest.raises(InvalidInput, match=f"^corpus.*{cause}"):
        read(BROKEN[cause], name="corpus")


@pytest.mark.parametrize("packing", ["xz", "zip", "tar", "zip in tar.gz"])
def test_a_cut_archive_never_gives_part_of_its_text(read, packing):
    data = PACKINGS[packing](jsonl())
    for size in range(300, min(len(data), 3000), 13):
        with suppress(InvalidInput):
            assert read(data[:size]) == DOCUMENTS


@given(data=st.data())
def test_mutated_files_raise_only_input_errors(read, data):
    packing = data.draw(st.sampled_from([bytes, bytes, *PACKINGS.values()]))
    content = bytearray(packing(FILES[data.draw(st.sampled_from(list(FILES)))]))
    for at, byte in data.draw(st.dictionaries(st.integers(0, len(content) - 1), st.integers(0, 255))).items():
        content[at] = byte
    with suppress(InvalidInput, TooLarge):
        read(bytes(content))


@pytest.mark.parametrize("name", ["lines.jsonl", "array.json", "commas.csv", "feed.xml"])
def test_limits(read, name):
    with pytest.raises(TooLarge, match=r"record on line \d of big"):
        read(FILES[name], name="big", limits=Limits(record_bytes=45))
    with pytest.raises(TooLarge, match="expands"):
        read(gzip.compress(FILES[name] * 100), limits=Limits(expanded_bytes=5000))


@pytest.mark.parametrize("size", range(1, 40, 3))
def test_where_blocks_end_changes_nothing(read, monkeypatch, size):
    monkeypatch.setattr(json_records, "_BLOCKS", (size, size))
    monkeypatch.setattr(markup, "_LONGEST", 60 + size)
    assert read(FILES["fenced.json"], format="json") == read(FILES["from-pandas.jsonl"]) == DOCUMENTS
    page = FILES["html.txt"].decode()
    blocks = [page[at : at + size] for at in range(0, len(page), size)]
    assert "".join(markup.stream_without_markup(blocks, markup.IN_LINES)) == markup.without_markup(page)


@pytest.mark.parametrize(
    "options",
    [
        {"format": "docx"},
        {"id_field": "a", "group_by": "b"},
        {"encoding": "klingon"},
        {"encoding": "zip"},
        {"format": "text", "field": ("a",)},
    ],
)
def test_bad_options_are_refused_at_once(options):
    with pytest.raises(InvalidInput, match=next(iter(options))):
        ReadOptions(**options)


@pytest.mark.parametrize(
    "whole",
    [
        {"train": RECORDS[:3], "test": [{"id": 3, "text": text} for text in TEXTS[3:]]},
        {"train": RECORDS[:2], "dev": RECORDS[2:4], "test": RECORDS[4:]},
        {"train": {"rows": RECORDS[:1]}, "test": {"rows": RECORDS[1:]}},
    ],
)
def test_arrays_of_like_records_are_all_read_and_others_are_counted(read, whole):
    data = json.dumps(whole | {"licences": [{"id": 1, "name": "CC"}]})
    assert read(data) == read(data, field=("text",)) == DOCUMENTS
    assert read.reader.skipped == {"outside_records": 1}
    assert read(f"```json\n{data}\n```\n", format="json") == DOCUMENTS
    assert read(f"// exported\n{data}", format="json") == DOCUMENTS


@pytest.mark.parametrize(
    "text",
    [
        "the price a<b when n=3 holds and\nthe next doc says x > y",
        'if a<b when s="x" holds and\nthe next doc says x > y',
        "if i<n and k=2 then j>0",
        "while i<n k=2 is kept until we see j>0",
    ],
)
def test_comparisons_are_no_tag(read, text):
    assert markup.without_markup(text) == text
    assert read(text) == [Tokenizer().split(line) for line in text.splitlines()]


@pytest.mark.parametrize(
    "tag",
    [
        '<div data-x class="a">',
        "<input required name=x>",
        "<div data-x>",
        '<iframe src="a"\n  webkitallowfullscreen mozallowfullscreen allowfullscreen>',
        "<x-card raised title='a > b' />",
        "<font face=Times New Roman>",
    ],
)
def test_tags_with_attributes_that_have_no_value_go(read, tag):
    assert read(f"red {tag} car") == [["red", "car"]]
