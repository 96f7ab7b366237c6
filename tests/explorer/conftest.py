import re

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.explorer.browsing import KOREAN, MARKUP, RUSSIAN
from tests.support import catalogue
from tests.support.planted import CLUSTERS
from tests.support.programs import need

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")  # no longer, since Playwright keeps an event loop running in this thread
def browser():
    chromium = need("chromium")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium, args=OFFLINE) as browser,
    ):
        yield browser


@pytest.fixture
def console_errors():
    """The browser also logs every call that fails, which the page expects and shows."""
    errors = []
    yield errors
    assert [error for error in errors if not re.match("Failed to load resource: .*(of 4|net::)", error)] == []


@pytest.fixture
def page(browser, console_errors):
    with browser.new_context(viewport={"width": 1200, "height": 800}) as context:
        page = context.new_page()
        page.set_default_timeout(120_000)
        page.on("console", lambda message: message.type == "error" and console_errors.append(message.text))
        page.on("pageerror", lambda error: console_errors.append(str(error)))
        yield page


@pytest.fixture(scope="session")
def scripts(server):
    """Four tight clusters. They are imported, since reading a corpus takes markup out."""
    random = np.random.default_rng(0)
    lines = [
        " ".join([word, *map(str, random.normal(centre, 0.02))])
        for centre, cluster in zip(np.eye(4), [MARKUP, RUSSIAN, KOREAN, CLUSTERS[0]], strict=True)
        for word in cluster
    ]
    response = server.post("/models/page-scripts/import?wait=240", content="\n".join(lines))
    assert response.status_code == 200, response.text
    return "page-scripts"


@pytest.fixture(scope="session")
def shop(server, tmp_path_factory):
    """Version 1 knows the titles. Version 2, which is live, also has clicks and is scored on searches."""
    name, folder = "page-shop", tmp_path_factory.mktemp("shop")
    records = {"corpus": catalogue.RECORDS, "clicks": catalogue.clicks(), "judgments": catalogue.judgments()}
    files = {
        part: catalogue.write_records(folder / part, each).read_bytes() for part, each in records.items()
    }
    options = {
        "model": name,
        "dim": 32,
        "epochs": 8,
        "min_count": 2,
        "threads": 1,
        "device": "cpu",
        "wait": 240,
    }
    for parts in ["corpus"], ["corpus", "clicks"]:
        server.post("/train", params=options, files={part: files[part] for part in parts}).raise_for_status()
    judged = {"judgments": files["judgments"], "documents": files["corpus"]}
    server.post(f"/models/{name}/evaluate?name=searches", files=judged).raise_for_status()
    return name


@pytest.fixture
def lists(server, shop):
    """Gives the entries of the shop's lists that have any, and empties them afterwards."""
    paths = ["synonyms/accept", "synonyms/reject", "corrections", "words/protect"]
    keys = {path: "words" if "words" in path else "pairs" for path in paths}
    yield lambda: {
        path: entries for path, key in keys.items() if (entries := server.json(f"/models/{shop}/{path}")[key])
    }
    for path, key in keys.items():
        server.put(f"/models/{shop}/{path}", json={key: []})
