import bz2
from collections import Counter
from pathlib import Path

import pytest
from gensim.test.utils import datapath

from nearword.corpus.reading.readers import Reader
from nearword.errors import InvalidInput, TooLarge
from nearword.limits import Limits
from tests.support.real_text import DUMP

DOCUMENTS = [["red", "shirt", "soft", "cotton"], ["blue", "cap", "warm", "wool"]]
PRODUCTS = [("7", "Red shirt", "soft cotton"), ("8", "Blue cap", "warm wool")]
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
RSS = (
    f'{DECLARATION}<rss xmlns:g="http://base.google.com/ns/1.0"><channel><title>Our shop</title>'
    "<link>https://shop.example</link>{}</channel></rss>"
)
ITEM = (
    "<item><g:id>{0}</g:id><g:title>{1}</g:title><g:description>&lt;p class='x'&gt;{2}&lt;/p&gt;"
    "</g:description><g:link>https://shop.example/{0}</g:link>"
    "<g:availability>in stock</g:availability></item>"
)
SHAPES = {
    "Google's feed": (RSS, ITEM),
    "Atom": (
        DECLARATION + '<feed xmlns="http://www.w3.org/2005/Atom"><author><name>Us</name></author>{}</feed>',
        '<entry><id>{}</id><title type="text">{}</title>'
        '<summary type="html"><![CDATA[<p>{}</p>]]></summary></entry>',
    ),
    "attributes": (
        DECLARATION + "<posts>\n{}</posts>",
        '<row Id="{}" Title="{}" Body="&lt;p&gt;{}&lt;/p&gt;"/>\n',
    ),
    "no root": ("{}", '<row Id="{}" Title="{}" Body="{}"/>\n'),
    "Solr": (
        "<add>{}</add>",
        '<doc><field name="id">{}</field><field name="a">{}</field><field name="b">{}</field></doc>',
    ),
    "inline HTML": (
        f"\n{DECLARATION}<shop><name>Us</name><offers>{{}}</offers></shop>",
        '<offer id="{}"><name>{}&nbsp;</name><description><ul><li>{}</li></ul></description></offer>',
    ),
}


def written(shape, products=PRODUCTS):
    whole, record = SHAPES[shape]
    return whole.format("".join(record.format(*product) for product in products))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("name", ["feed.xml", ""])
def test_a_document_for_each_record(read, saved, shape, name):
    assert read(written(shape), name=name) == DOCUMENTS
    assert [id for id, _ in Reader().documents(saved(written(shape), name=name))] == ["7", "8"]


@pytest.mark.parametrize("field", ["Title", "@title"])
@pytest.mark.parametrize("shape", ["Google's feed", "Atom", "attributes"])
def test_field_names_an_element_or_an_attribute(read, shape, field):
    assert read(written(shape), field=(field,)) == [words[:2] for words in DOCUMENTS]
    assert read(written(shape, PRODUCTS[:1]), field=(field,)) == [DOCUMENTS[0][:2]]


def test_what_lies_outside_the_records_is_counted(read):
    assert read(written("Google's feed"), field=("g:description",)) == [words[2:] for words in DOCUMENTS]
    assert read.reader.skipped == {"outside_records": 2}


def test_records_of_several_kinds_and_in_sections(read):
    rows = "".join(
        f"<{kind}><title>a {kind}</title></{kind}>" for kind in ["book", "paper", "paper", "book", "paper"]
    )
    assert sorted(read(f"<all>{rows}</all>")) == [["a", "book"]] * 2 + [["a", "paper"]] * 3
    section = f"<category>{'<product><title>red car</title></product>' * 3}</category>"
    assert read(f"<all>{section * 2}</all>") == [["red", "car"]] * 6


@pytest.mark.parametrize(
    "text",
    [
        '<doc>&lt;p class="x"&gt;soft cotton&lt;/p&gt;</doc>',
        '<book><para>&lt;p class="x"&gt;soft&lt;/p&gt;</para> <para>cotton</para></book>',
        '<html xmlns="http://www.w3.org/1999/xhtml"><body><p>soft</p><p>cotton</p></body></html>',
    ],
)
def test_one_text_is_one_document(read, text):
    assert read(DECLARATION + text) == [["soft", "cotton"]]


def test_lines_between_tags_stay_lines(read):
    text = '<doc id="1">\nred car\nR & D\n</doc>\n<doc id="2">\nblue bus\n</doc>'
    assert read(text) == [["red", "car"], ["r", "d"], ["blue", "bus"]]


def test_the_declared_encoding_is_followed(read):
    text = '<?xml version="1.0" encoding="windows-1251"?><a><b>красная машина</b><b>синий автобус</b></a>'
    assert read(text.encode("cp1251")) == [["красная", "машина"], ["синий", "автобус"]]
    with pytest.raises(InvalidInput, match="`encoding`"):
        read(text.replace("windows-1251", "gb18030").encode("gb18030"))


def test_broken_xml_names_its_line_and_can_be_read_as_a_page(read):
    text = f"{DECLARATION}<a>\n<b>salt & pepper</b></a>"
    with pytest.raises(InvalidInput, match=r"broken XML on line 3.*format=html"):
        read(text)
    assert read(text, format="html") == [["salt", "pepper"]]


def test_entities_open_no_file_and_are_bounded(read, tmp_path):
    (other := tmp_path / "other").write_text("private")
    assert read(f'<!DOCTYPE a [<!ENTITY x SYSTEM "{other.as_uri()}">]><a>red &x; car</a>') == [["red", "car"]]
    nested = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with pytest.raises((InvalidInput, TooLarge)):
        read(f'<!DOCTYPE a [<!ENTITY e0 "{"ha " * 99}">{nested}]><a>&e9;</a>')
    with pytest.raises(TooLarge):
        read(f"<all><b>x y</b><b>x y</b><!--{'x' * 10**6}", limits=Limits(record_bytes=1000))


def test_wikitext(read):
    def page(title, text, ns=0, more=""):
        old = "<revision><text>old words</text></revision>"
        new = f"<revision><text>{text}</text></revision>"
        return f"<page><title>{title}</title><ns>{ns}</ns>{more}{old}{new}</page>"

    text = (
        "{{Infobox|a=b}}'''Red''' [[motor car|car]]s"
        "&lt;ref&gt;{{cite web|url=http://a.example}} Smith&lt;/ref&gt;"
        "[[Файл:A.jpg|thumb|left]]\n== Use ==\n* [http://b.example drive] in [[Dune: Part Two]]\n"
        '{| class="wikitable"\n|1||2\n|}\n[[Category: Cars]][[de:Auto]]'
    )
    pages = page("Car", text) + page("Talk:Car", "a b", ns=1) + page("Auto", "c d", more="<redirect/>")
    assert read(f"<mediawiki>{pages}</mediawiki>") == [
        ["car", "red", "cars", "use", "drive", "in", "dune", "part", "two"]
    ]
    assert read.reader.skipped == {"not_article": 2}


def test_wikipedias_own_dump(read):
    dump = bz2.decompress(Path(datapath(DUMP)).read_bytes())
    documents = read(dump[: dump.index(b"</page>", 600_000)] + b"</page></mediawiki>")
    counts = Counter(word for document in documents for word in document)
    assert documents[0][:6] == ["anarchism", "anarchism", "is", "a", "political", "philosophy"]
    assert counts["the"] > 1000
    assert sum(counts[word] for word in ["ref", "http", "cite", "thumb", "px", "nbsp", "url"]) < 5
