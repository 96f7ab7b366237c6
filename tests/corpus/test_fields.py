"""Which fields are read, and the ids of documents."""

import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from nearword.corpus.reading import json_records, table_records
from nearword.corpus.reading.readers import Reader, ReadOptions
from nearword.errors import InvalidInput
from tests.support.writers import WRITERS, jsonl, sheets, table

PRODUCTS = [
    {
        "id": 100 + number,
        "title": title,
        "description": description,
        "availability": "in stock",
        "author": author,
        "images": f"https://shop.example/{number}a.jpg https://shop.example/{number}b.jpg",
        "created": f"Wed Oct 1{number} 20:19:24 +0000 2018",
        "price": 9.5,
    }
    for number, (title, description, author) in enumerate(
        [
            ("Hammer", "drives nails into wood and pulls them out again", "Ann Lee"),
            ("Red shirt", None, "Bo Chan"),
            ("Saw", "cuts planks along the grain", "Cy Young"),
        ]
    )
]
TEXTS = [f"{product['title']} {product['description'] or ''}".strip() for product in PRODUCTS]
DOCUMENTS = [text.lower().split() for text in TEXTS]


@pytest.mark.parametrize("write", WRITERS)
def test_every_field_of_prose_is_read_and_no_other(read, write):
    assert read(write(PRODUCTS)) == DOCUMENTS
    assert read.reader.fields == ["title", "description"]
    assert not read.reader.skipped


@pytest.mark.parametrize("write", WRITERS)
def test_prose_is_told_without_its_name_and_errors_list_the_fields(read, write):
    data = write([{"frage": f"wer hat {text}", "antwort": f"die {text}", "code": "x"} for text in TEXTS])
    assert read(data) == [["wer", "hat", *words, "die", *words] for words in DOCUMENTS]
    for field in [("txt",), ("frage", "anwtort")]:
        with pytest.raises(InvalidInput, match="fields seen are 'frage', 'antwort'"):
            read(data, field=field)


@pytest.mark.parametrize("write", [jsonl, table, lambda records: jsonl({"_source": r} for r in records)])
def test_a_field_that_is_empty_at_first_is_read_too(read, monkeypatch, write):
    monkeypatch.setattr(json_records, "_BLOCKS", (500, 500))
    monkeypatch.setattr(table_records, "_BLOCK", 500)
    records = [{"title": "Saw blade", "care": None}] * 300 + [{"title": "Shirt", "care": "wash it cold"}]
    assert read(write(records)) == [["saw", "blade"]] * 300 + [["shirt", "wash", "it", "cold"]]


def test_with_no_prose_it_is_not_guessed(read):
    with pytest.raises(InvalidInput, match=r"not obvious.*'colour', 'size'.*`field`"):
        read(jsonl([{"colour": "red", "size": "large"}] * 3))
    with pytest.raises(InvalidInput, match="columns, not records"):
        read(json.dumps({"title": {"0": "red car", "1": "blue bus"}}))
    with pytest.raises(InvalidInput, match="over 200 fields"):
        read(json.dumps({f"page{number}": "some words here" for number in range(300)}))


def test_a_message_shows_no_secret_that_stands_in_a_name(read):
    key = "AKIA" + "IOSFODNN7EXAMPLE"
    with pytest.raises(InvalidInput, match="'size'") as refusal:
        read(jsonl([{key: "red", "size": "large"}] * 3))
    assert key not in str(refusal.value)


@pytest.mark.parametrize(
    "header",
    [
        "Title,Summary,Shop / Item Group Name",
        "Titel,Kurztext (DE),Google Shopping / Manufacturer part number (MPN)",
        "Name,Is featured?,Continue selling it when out of stock",
    ],
)
@pytest.mark.parametrize("name", ["shop.csv", ""])
def test_long_column_names_make_a_header(read, header, name):
    rows = "Red shirt,soft cotton,A1\nBlue cap,warm wool,B2\n"
    assert read(f"{header}\n{rows}", name=name) == [
        ["red", "shirt", "soft", "cotton"],
        ["blue", "cap", "warm", "wool"],
    ]


def test_a_first_row_that_is_like_the_rest_is_no_header(read):
    assert read("A7,red car\nB12,blue bus\nC3,green van", name="a.csv")[0] == ["red", "car"]


def test_a_workbooks_sheets(read):
    products = [["Our range"], [], ["sku", "title"], [1, "red car"], [], [2, 1984]]
    book = sheets(
        totals=[["sum"], [3]],
        products=products,
        more=[["n", "text"], [1, "a bus"]],
        notes=[["as of May"]],
        hidden=[["x y"]] * 9,
    )
    assert read(book) == [["red", "car"], ["1984"], ["a", "bus"]]
    assert read.reader.skipped == {"above_header": 1, "hidden_sheet": 1, "sheet_of_notes": 2}


@pytest.mark.parametrize("write", WRITERS)
def test_each_document_has_its_id(saved, write):
    records = [
        *PRODUCTS,
        PRODUCTS[1] | {"id": 7, "title": None},
        PRODUCTS[2] | {"id": None, "title": "Two\nlines"},
    ]
    expected = [
        *zip(["100", "101", "102"], TEXTS, strict=True),
        (None, "Two lines cuts planks along the grain"),
    ]
    assert list(Reader().documents(saved(write(records)))) == expected


def test_ids_keep_in_step_with_the_lines_of_plain_text(saved):
    files, ids = saved("a b\n\nc d", jsonl([{"_id": {"$oid": "x1"}, "text": "e f"}]), "g h\n"), []
    lines = b"".join(Reader().files(files, ids.extend)).decode().splitlines()
    assert list(zip(ids, lines, strict=True)) == [
        *[(None, "a b"), (None, ""), (None, "c d")],
        *[("x1", "e f"), (None, "g h"), (None, "")],
    ]
    assert [text for _, text in Reader().documents(files)] == ["a b", "c d", "e f", "g h"]


def test_a_named_id_field_must_exist_and_is_never_prose(saved, read):
    data = jsonl([{"Name": "the red one", "text": "a car"}])
    assert list(Reader(ReadOptions(id_field="name")).documents(saved(data))) == [("the red one", "a car")]
    with pytest.raises(InvalidInput, match=r"has a value in 'sku'.*'Name', 'text'"):
        read(data, id_field="sku")


def test_parquet_columns_of_other_types_do_not_get_in_the_way(read):
    instant = pa.timestamp("ns", "Nowhere/Unknown")
    columns = {
        "at": pa.array([1], instant),
        "visits": pa.array([[1]], pa.list_(instant)),
        "lasted": pa.array([1], pa.duration("ns")),
        "title": pa.array(["red car"]).dictionary_encode(),
        "details": pa.array([[("care", "wash it cold")]], pa.map_(pa.string(), pa.string())),
        "pages": pa.array([[b"soft cotton"]], pa.large_list(pa.large_binary())),
    }
    pq.write_table(pa.table(columns), data := io.BytesIO())
    assert read(data.getvalue()) == [["red", "car", "wash", "it", "cold", "soft", "cotton"]]


PEOPLE = ["Ann Lee", "Bo Chan", "Cy Young"]
ADDRESSES = [f"12 North {tree} Street, Flat B, West Palm Beach, Florida" for tree in ("Elm", "Oak", "Ash")]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((name, PEOPLE) for name in ("shipping_name", "recipient", "Billing Name", "contactPerson")),
        *((name, ADDRESSES) for name in ("shipping_address", "Address Line 1", "ship_to", "street")),
    ],
)
def test_names_and_addresses_are_read_only_when_asked_for(read, name, values):
    data = table([{"review": text, name: value} for text, value in zip(TEXTS, values, strict=True)])
    assert read(data) == DOCUMENTS
    assert len(read(data, field=(name,))) == 3
    with pytest.raises(InvalidInput, match="not obvious"):
        read(table([{"stars": 5, name: value} for value in values]))


@pytest.mark.parametrize(
    "name", ["customer_review", "shipping_description", "delivery_notes", "user_comment"]
)
def test_what_people_write_is_prose(read, name):
    read(table([{"title": "Saw", name: text} for text in ("very sharp", "came late", "too small")]))
    assert read.reader.fields == ["title", name]


@pytest.mark.parametrize("first", [2**64, -(2**63) - 9, 10**30])
def test_long_integer_ids_stay_apart(saved, read, first):
    ids = [7, first, first + 1]
    files = saved(jsonl({"id": id, "text": "red car"} for id in ids))
    assert [id for id, _ in Reader().documents(files)] == list(map(str, ids))
    assert read(jsonl([{"items": ids}] * 2), items=True) == [list(map(str, ids))] * 2
