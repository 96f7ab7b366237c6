import json
import random

import pytest

import nearword
from nearword.corpus.reading.readers import Reader, ReadOptions
from nearword.errors import InvalidInput, TooLarge
from nearword.limits import Limits
from tests.support.planted import purity
from tests.support.writers import WRITERS, jsonl, parquet, sheets, table

BASKETS = [[101, 102, 103], [104], [102, 101], [105, 101, 103, 104]]
TOKENS = [list(map(str, basket)) for basket in BASKETS]
LINES = [{"invoice": f"N{n}", "sku": sku, "quantity": 1} for n, each in enumerate(BASKETS) for sku in each]


def joined(separator):
    return [separator.join(basket) for basket in TOKENS]


LISTS = {
    "lines of arrays": jsonl(BASKETS),
    "an array of arrays": json.dumps(BASKETS),
    "an indented array": json.dumps(BASKETS, indent=1),
    "wrapped": json.dumps({"baskets": BASKETS}),
    "strings among numbers": jsonl([str(first), *rest] for first, *rest in BASKETS),
    "records": jsonl({"order": f"N{number}", "items": items} for number, items in enumerate(BASKETS)),
    "Parquet": parquet([{"user": 7, "seen": items, "vector": [0.5, 2.0]} for items in BASKETS]),
}
OTHERS = {
    **{
        f"lines with {separator!r}": "\r\n".join(joined(separator))
        for separator in [",", ", ", ";", "\t", " "]
    },
    "padded": "item 1,item 2,item 3,item 4\n" + "\n".join(",".join([*b, "", "", ""][:4]) for b in TOKENS),
    "under a header": "item1,item2,item3,item4\n" + "\n".join(joined(",")),
    "numbered by pandas": ",0,1,2,3\n"
    + "\n".join(f"{n},{line}" for n, line in enumerate([*joined(","), ""])),
    "in one cell": table([{"order_id": 1, "items": cell} for cell in joined(",")]),
    "from pandas": table([{"": number, "basket": basket} for number, basket in enumerate(TOKENS)]),
    "objects": jsonl({"id": 1, "lines": [{"sku": sku, "qty": 2} for sku in each]} for each in BASKETS),
    "with points": "sep=;\n" + "\n".join(f"{line}.0;" for line in joined(".0;")),
    "a sheet": sheets(baskets=BASKETS),
}


@pytest.mark.parametrize("kind", LISTS)
def test_ids_in_lists_are_tokens(read, kind):
    assert read(LISTS[kind]) == TOKENS


@pytest.mark.parametrize("kind", LISTS | OTHERS)
@pytest.mark.parametrize("name", ["", "baskets.csv"])
def test_baskets_in_every_form(read, kind, name):
    assert read((LISTS | OTHERS)[kind], name=name, items=True) == TOKENS


GROCERIES = 'whole milk,bread\nwhole milk\n"Nuts, salted",A&amp;B <b>,Cream cheese \n'


def test_an_item_is_kept_whole(read):
    assert read(GROCERIES, items=True) == [
        ["whole_milk", "bread"],
        ["whole_milk"],
        ["Nuts,_salted", "A&amp;B_<b>", "Cream_cheese"],
    ]


@pytest.mark.parametrize("name", ["", "baskets.csv", "baskets.txt"])
def test_without_the_option_baskets_are_refused_with_its_name(read, name):
    chance, foods = random.Random(0), ["whole milk", "bread", "rolls/buns", "soda", "root vegetables"]
    lists = "\n".join(",".join(chance.sample(foods, chance.randint(1, 5))) for _ in range(40))
    for text in "\n".join(joined(",")), "101,102,103\n" * 3, "A7,102,103\n85123B,7,9\n", lists:
        with pytest.raises(InvalidInput, match="items=true"):
            read(text, name=name)
    assert len(read(lists, name=name, format="text")) == 40


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("items", [True, False])
def test_group_by_gathers_each_order_from_anywhere_and_keeps_its_order(read, write, items):
    lines = sorted(LINES, key=lambda line: BASKETS[int(line["invoice"][1])].index(line["sku"]))
    halves = write(lines[:5]), write([*lines[5:], {"invoice": None, "sku": 9, "quantity": 1}])
    assert read(*halves, group_by="Invoice", items=items) == TOKENS
    assert (read.reader.fields, read.reader.skipped) == (["sku"], {"no_group": 1})
    with pytest.raises(InvalidInput, match="items=true and group_by=invoice"):
        read(write(LINES), items=items)


def test_order_lines_without_a_header(read):
    data = table([{"order": line["invoice"], "item": line["sku"]} for line in LINES], header=False)
    assert read(data, group_by="1", items=True) == TOKENS
    with pytest.raises(InvalidInput, match="`group_by`"):
        read(data, items=True)


def test_a_group_is_its_documents_id_and_is_bounded(saved, read):
    reader = Reader(ReadOptions(group_by="handle"))
    data = "Handle,Title\ncap,Blue cap\nhat,Red hat\ncap,warm wool\ncap,\n"
    assert list(reader.documents(saved(data))) == [("cap", "Blue cap warm wool"), ("hat", "Red hat")]
    with pytest.raises(TooLarge, match="`group_by`"):
        read(data + "cap,more words\n" * 99, group_by="handle", limits=Limits(record_bytes=500))
    with pytest.raises(InvalidInput, match=r"'order' to group by.*'Handle', 'Title'"):
        read(data, group_by="order")


def test_a_column_for_each_item_is_refused(read):
    with pytest.raises(InvalidInput, match="column for each item"):
        read("milk,bread\nTrue,False\nTrue,True\nFalse,True\n", items=True)


def test_items_that_are_bought_together_become_neighbours():
    chance = random.Random(0)
    shelves = [[f"SKU {number}" for number in range(first, 48, 4)] for first in range(4)]
    baskets = [chance.sample(chance.choice(shelves), chance.randint(1, 6)) for _ in range(1500)]
    model = nearword.train(baskets, items=True, dim=12, device="cpu")
    assert purity(model, [[sku.replace(" ", "_") for sku in shelf] for shelf in shelves]) > 0.95
    assert model.similar("SKU 1") == model.similar("SKU_1")
    assert (model.stored.ngrams, model.stored.origin["options"]["window"]) == (None, 20)
    further = nearword.train([["SKU 1", "New &amp; 7"]] * 50, base=model, device="cpu")
    assert "New_&amp;_7" in further.stored.words and further.stored.origin["options"]["items"] is True


@pytest.mark.parametrize("options", [{}, {"items": True}, {"boundaries": "pad"}])
def test_documents_of_one_token_train_nothing(options):
    with pytest.raises(InvalidInput, match="`group_by`"):
        nearword.train(["A7", "B9"] * 50 + ["A7 B9"] * (not options), device="cpu", **options)


@pytest.mark.parametrize("option", [{"algorithm": "fasttext"}, {"tokenizer": "words"}, {"max_n": 4}])
def test_items_take_no_option_for_words(option):
    with pytest.raises(InvalidInput, match="`items`"):
        nearword.Options(items=True, **option)


def test_a_comment_above_lines_of_arrays(read):
    assert read(b"// saved today\n" + jsonl(BASKETS), name="baskets.jsonl") == TOKENS


@pytest.mark.parametrize("stray", ",;|")
def test_a_stray_separator_does_not_make_each_basket_one_item(read, stray):
    chance, foods = random.Random(0), ["milk", "bread", "eggs", "tea", "jam", "rice"]
    baskets = [*(chance.sample(foods, 3) for _ in range(90)), [f"nuts{stray}salted", "milk"]]
    assert read("\n".join(map(" ".join, baskets)), items=True) == baskets


def test_orders_that_are_mostly_of_one_item_keep_its_name_whole(read):
    found = read("whole milk\nrye bread\ngreen tea\n" * 30 + "green tea,jam\n", items=True)
    assert (found[0], found[-1]) == (["whole_milk"], ["green_tea", "jam"])


def test_baskets_whose_separator_is_unclear_are_refused(read):
    lines = ["milk bread eggs"] * 90 + ["nuts,salted milk"]
    with pytest.raises(InvalidInput, match="not clear which separates"):
        read("\n".join(lines), items=True)
    with pytest.raises(InvalidInput, match="not clear which separates"):
        nearword.train(lines, items=True, device="cpu")
    assert read(",\n".join(lines), items=True)[0] == ["milk_bread_eggs"]
