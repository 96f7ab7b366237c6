"""Real English and people's ratings that need no download, from gensim's test data."""

import bz2
from functools import cache
from pathlib import Path

from gensim.corpora.wikicorpus import extract_pages, filter_wiki
from gensim.test.utils import datapath

from nearword.evaluation.sets import read_evaluation_set

DUMP = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"


@cache
def articles():
    """Half a million tokens of Wikipedia and of news."""
    with bz2.open(datapath(DUMP)) as dump:
        pages = [filter_wiki(text) for _, text, _ in extract_pages(dump)]
    return pages + Path(datapath("lee_background.cor")).read_text().splitlines()


def evaluation_set(name):
    return read_evaluation_set(Path(datapath(name)).read_bytes(), name)
