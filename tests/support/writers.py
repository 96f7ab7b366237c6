"""Records as files of each format, through the libraries that people write them with."""

import csv
import io
import json
import tarfile
import zipfile
from xml.etree import ElementTree

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq


def jsonl(records, **style):
    return "".join(json.dumps(record, **style) + "\n" for record in records).encode()


def table(records, header=True, **style):
    writer = csv.DictWriter(text := io.StringIO(), list(records[0]), **style)
    if header:
        writer.writeheader()
    writer.writerows(records)
    return text.getvalue().encode()


def parquet(records):
    pq.write_table(pa.Table.from_pylist(records), data := io.BytesIO(), row_group_size=1 + len(records) // 3)
    return data.getvalue()


def workbook(records):
    return sheets(Sheet=[list(records[0]), *(list(record.values()) for record in records)])


def sheets(**rows_by_name):
    book = openpyxl.Workbook()
    for name, rows in rows_by_name.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


def xml(records):
    root = ElementTree.Element("records")
    root.text = "\n"
    for record in records:
        element = ElementTree.SubElement(root, "record")
        element.tail = "\n"
        for name, value in record.items():
            ElementTree.SubElement(element, name).text = "" if value is None else str(value)
    return b'<?xml version="1.0"?>\n' + ElementTree.tostring(root)


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


WRITERS = [jsonl, table, parquet, workbook, xml]
