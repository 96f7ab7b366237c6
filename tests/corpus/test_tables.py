"""Tables and JSON Lines give the same whether a block takes the quick way or the careful one."""

import csv
import io
import json
from collections import Counter
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nearword.corpus.reading import json_records, table_records
from nearword.corpus.reading.records import Unreadable
from nearword.corpus.reading.table_layout import Layout
from nearword.errors import InvalidInput, TooLarge
from nearword.limits import Limits

CELLS = st.text('ab é",;\t\n', max_size=5)


def rows_of(text, delimiter, block):
    layout = Layout(delimiter, ["x", "y"], 1, [["x", "y"]], True)
    with patch.object(table_records, "_BLOCK", block):
        batches = list(
            table_records.table_batches(io.StringIO(f"x{delimiter}y\n{text}"), layout, 9999, Counter())
        )
    columns = ([cell.strip() for batch in batches for cell in batch.column(name)] for name in "xy")
    return list(zip(*columns, strict=True))


@given(st.lists(st.tuples(CELLS, CELLS)), st.sampled_from(",;"), st.integers(1, 40), st.booleans())
def test_what_csv_writes_is_read_back(rows, delimiter, block, quote_all):
    writer = csv.writer(
        text := io.StringIO(), delimiter=delimiter, lineterminator="\n", quoting=int(quote_all)
    )
    writer.writerows(rows)
    expected = [(x.strip(), y.strip()) for x, y in rows if (x + y).strip()]
    assert rows_of(text.getvalue(), delimiter, block) == expected


@given(st.lists(st.text('a ",\n', max_size=3).map("b,{}\n".format)).map("".join), st.integers(1, 20))
def test_arrow_passes_over_no_fault_that_csv_finds(text, block):
    def outcome(block):
        try:
            return rows_of(text, ",", block)
        except Unreadable as error:
            return str(error)

    assert outcome(block) == outcome(9999)


@given(st.lists(st.lists(st.integers(0, 10**6) | CELLS, min_size=1), min_size=1), st.integers(1, 40))
def test_json_values_are_whole_wherever_a_block_ends(baskets, block):
    records = [{"items": items} for items in baskets] * 2
    for text in "\n".join(map(json.dumps, records)), json.dumps(records, indent=1):
        with patch.object(json_records, "_BLOCKS", (block, block)):
            batches = list(json_records.json_batches(io.StringIO(text), text, (), 9999, Counter()))
        assert [items for batch in batches for items in batch.at("items")] == baskets * 2


MANY = "id,text\n" + '7,"red car,\nfast"\n' * 70_000


def test_faults_and_limits_hold_far_into_a_file(read):
    for row, cause in [('8,"cut', "broken quotes"), ('8,"a" b\n', "broken quotes"), ("8,a,b\n", "3 cells")]:
        with pytest.raises(InvalidInput, match=f"{cause}.* line 140,002"):
            read(MANY + row)
    with pytest.raises(TooLarge, match="line 140002"):
        read(f"{MANY}8,{'long ' * 200_000}\n", limits=Limits(record_bytes=900_000))


def test_half_a_quotation_far_into_unquoted_tsv_swallows_no_rows(read):
    rows = ["id\ttext", *["7\tred car"] * 60_000, '8\t"blue bus', "9\tgreen van", '10\tpipe 12"']
    assert read("\n".join(rows))[-3:] == [["blue", "bus"], ["green", "van"], ["pipe", "12"]]
