import re
from itertools import combinations
from urllib.parse import urlencode
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.planted import CLUSTERS, TEXTS
from tests.support.server import ENDLESS, QUICK

MARKUP = ["<script>alert(1)</script>", "<img/src=x/onerror=alert(1)>", '"><b>bold', "&amp;#?=%20"]
RUSSIAN = ["москва", "россия", "столица", "ёжик", "достопримечательность", "город", "река", "улица"]
KOREAN = ["서울", "한국", "자동차", "학생", "학교", "도시", "대한민국", "바다"]
A, B, C, D = CLUSTERS[0][:2] + CLUSTERS[1][:2]


@pytest.fixture(scope="module")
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


def visit(page, server, view, **query):
    page.goto(f"{server.base_url}/#/{view}?{urlencode(query)}")


def listed(place):
    return place.locator(".ranking .word")


def nearest(server, word, k, **query):
    return [result["word"] for result in server.json("/similar", word=word, k=k, **query)["results"]]


def test_from_an_empty_service_to_a_rollback(page, start_server, tmp_path):
    server, corpus = start_server(), tmp_path / "corpus.txt"
    corpus.write_text("\n".join(TEXTS))
    page.goto(str(server.base_url))
    expect(page.get_by_role("heading", name="There is no model yet")).to_be_visible()

    dropped = page.evaluate_handle(
        "text => { const it = new DataTransfer(); it.items.add(new File([text], 'corpus.txt')); return it }",
        corpus.read_text(),
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
    expect(page.locator(".drop")).to_contain_text("corpus.txt")
    page.get_by_text("Options").click()
    for name, value in QUICK.items():
        page.fill(f"[name={name}]", str(value))
    page.select_option("[name=device]", "cpu")
    page.get_by_role("button", name="Train").click()
    expect(page.get_by_text("default@1 went live.")).to_be_visible()
    expect(page.locator(".loss polyline")).to_be_visible()
    assert len(page.get_attribute(".loss polyline", "points").split()) == QUICK["epochs"]

    page.get_by_role("link", name="Explore it").click()
    misspelt = A + A[-1]
    page.get_by_label("Word", exact=True).fill(misspelt)
    page.keyboard.press("Enter")
    expect(listed(page).first).to_have_text(A)
    expect(page.locator(".resolution")).to_contain_text(f"{misspelt} was read as {A}")

    page.get_by_role("link", name="Plot", exact=True).click()
    page.get_by_label("Words to plot").fill(f"{A} -> {C}\n{B} → {D}, {' '.join(CLUSTERS[2][:2])}, ыыыы")
    page.get_by_role("button", name="Plot").click()
    expect(page.locator(".point text")).to_have_text([A, C, B, D, *CLUSTERS[2][:2]])
    expect(page.locator(".arrow")).to_have_count(2)
    expect(page.locator(".notice")).to_contain_text("no vector for: ыыыы")

    visit(page, server, "train", job=server.train(texts=TEXTS[:200])["id"])
    expect(page.locator(".notice.warning")).to_contain_text("The corpus shrank")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Promote anyway").click()
    page.get_by_label("Word to compare").fill(A)
    page.keyboard.press("Enter")
    for side, version in enumerate(["default@1", "default@2"]):
        expect(listed(page.locator(".halves .card").nth(side))).to_have_text(
            nearest(server, A, 12, model=version)
        )
    page.get_by_role("button", name="Roll back to v1").click()
    expect(page.get_by_role("button", name="Promote v2")).to_be_visible()
    assert server.json("/similar", word=A)["version"] == 1

    endless = server.submit(threads=1, **ENDLESS).json()["id"]
    visit(page, server, "train", job=endless)
    expect(page.get_by_text(" left")).to_contain_text("about")
    page.get_by_role("button", name="Cancel job").click()
    expect(page.get_by_text("The job was cancelled.")).to_be_visible()


def test_the_keyboard_walks_and_links_can_be_shared(page, server):
    visit(page, server, "words")
    expect(page.get_by_label("Word", exact=True)).to_be_focused()
    page.keyboard.type(f"{A}\n")
    expect(listed(page)).to_have_text(nearest(server, A, 14))
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    [walked] = nearest(server, A, 1)
    expect(listed(page)).to_have_text(nearest(server, walked, 14))
    expect(page.locator(".ranking a").first).to_be_focused()
    page.reload()
    expect(listed(page)).to_have_text(nearest(server, walked, 14))
    page.go_back()
    expect(page.get_by_label("Word", exact=True)).to_have_value(A)

    visit(page, server, "analogy", a=A, b=B, c=C, method="mul")
    answers = server.json("/analogy", a=A, b=B, c=C, method="mul", k=14)["results"]
    expect(listed(page)).to_have_text([answer["word"] for answer in answers])

    visit(page, server, "words", word="ыыыы")
    expect(page.get_by_role("alert")).to_contain_text("ыыыы")
    visit(page, server, "words", word=A, model="absent")
    expect(page.get_by_role("alert")).to_contain_text("no model “absent”")


def test_markup_stays_text_on_the_page_and_in_the_saved_plot(page, server, scripts):
    visit(page, server, "words", word=MARKUP[0], model=scripts)
    expect(listed(page)).to_have_text(nearest(server, MARKUP[0], 14, model=scripts))
    listed(page).get_by_text(MARKUP[3]).click()
    expect(page.locator(".point.focus text")).to_have_text(MARKUP[3])
    expect(page.locator("main script, main img")).to_have_count(0)

    with page.expect_download() as download:
        page.get_by_role("button", name="Save as SVG").click()
    saved = ElementTree.parse(download.value.path())
    assert set(MARKUP) <= {text.text for text in saved.iterfind(".//{*}text")}
    assert saved.find(".//{*}script") is None
    assert saved.find(".//{*}circle").get("fill").startswith("rgb")


@pytest.mark.parametrize("width", [1200, 360])
def test_labels_in_any_script_do_not_pile_up(page, server, scripts, width):
    words = RUSSIAN + KOREAN + CLUSTERS[0][:8]
    page.set_viewport_size({"width": width, "height": 800})
    visit(page, server, "plot", words=",".join(words), model=scripts)
    labels = page.locator(".point text")
    expect(labels).to_have_text(words)
    boxes = labels.evaluate_all(
        "labels => labels.map(label => label.getBBox()).map(b => [b.x, b.y, b.width, b.height])"
    )
    for (x, y, wide, high), (other_x, other_y, other_wide, other_high) in combinations(boxes, 2):
        across = min(x + wide, other_x + other_wide) - max(x, other_x)
        down = min(y + high, other_y + other_high) - max(y, other_y)
        assert min(across, down) <= 2  # a line's box is a little taller than its letters
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_it_asks_for_a_key_until_one_is_good_enough(page, start_server, console_errors, tmp_path):
    read, write = "read" * 4, "write" * 4
    server = start_server(read_keys=read, write_keys=write)

    def give(key, after):
        expect(page.get_by_role("dialog")).to_contain_text(after)
        page.get_by_label("API key", exact=True).fill(key)
        page.keyboard.press("Enter")

    page.goto(str(server.base_url))
    give("wrong", after="needs an API key")
    give(read, after="valid API key")
    (corpus := tmp_path / "large.txt").write_bytes(b" " * 20_000_000)  # refused while it is still being sent
    page.set_input_files("#corpus", corpus)
    page.get_by_role("button", name="Train").click()
    give(write, after="needs a write key")
    expect(page.get_by_role("heading", name="Training default")).to_be_visible()
    assert write not in page.url
    page.get_by_role("button", name="Forget key").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    console_errors[:] = [error for error in console_errors if not re.search("status of 40[13]", error)]


def test_dark_mode_follows_the_system(page, server):
    visit(page, server, "words")
    for scheme, is_dark in [("light", False), ("dark", True)]:
        page.emulate_media(color_scheme=scheme)
        red = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
        assert (int(red) < 128) == is_dark


def test_only_the_pages_own_files_are_served_and_allowed(server):
    for path in ("/", "/static/views/words.js"):
        assert "default-src 'none'; script-src 'self';" in server.get(path).headers["content-security-policy"]
    for name in ("absent.js", "..%2Fserver.py", "%00", "views", "x" * 5000):
        assert server.get(f"/static/{name}").status_code == 404
