"""What every view shares: links, waiting, errors, keys, examples and the layout."""

import re

import pytest
from playwright.sync_api import expect

from tests.explorer.browsing import A, B, C, click, listed, nearest, throttle, visit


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


def test_forms_are_apart_from_other_words(page, server, shop, lists):
    server.put(f"/models/{shop}/synonyms/accept", json={"pairs": [["drill", "power tool"]]})
    visit(page, server, "words", word="drill", model=shop)
    expect(page.locator(".forms a")).to_have_text(["drills"])
    others = nearest(server, "drill", 14, model=shop)
    assert "power tool" in others and "drills" not in others
    expect(listed(page)).to_have_text(others)
    expect(page.locator(".point.focus text")).to_have_text("drill")  # though `power tool` has no vector


def test_the_examples_come_from_the_model_and_give_good_answers(page, server, shop):
    def follow_first(view):
        visit(page, server, view, model=shop)
        text = page.locator(".chips a").first.inner_text()
        page.locator(".chips a").first.click()
        return text

    word = follow_first("words")
    expect(page.locator(".resolution")).to_contain_text(f"{word} is in the vocabulary")
    query = follow_first("search")
    expect(page.locator(".answer")).to_contain_text("Corrected")
    assert page.inner_text(".answer h1") != query
    a, b, c = re.split(" :+ ", follow_first("analogy"))
    expect(listed(page).first).to_have_text(c + b.removeprefix(a))
    follow_first("plot")
    expect(page.locator(".point.exact")).to_have_count(len(re.split("[,\n]", page.input_value("#words"))))


def test_an_imported_model_has_examples_too(server, scripts):
    topics = server.json("/page/examples", model=scripts)["topics"]
    assert topics and all(near == nearest(server, word, 4, model=scripts) for word, *near in topics)


def test_a_slow_or_absent_service_leaves_the_form_and_no_old_results(page, server):
    visit(page, server, "words", word=A)
    expect(listed(page)).to_have_text(nearest(server, A, 14))
    box = page.get_by_label("Word", exact=True)
    throttle(page, latency_ms=60_000)
    box.fill(B)
    box.press("Enter")
    expect(page.get_by_text("Loading…")).to_be_visible()
    assert listed(page).count() == 0

    throttle(page)
    page.context.set_offline(True)
    box.fill(C)
    box.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    expect(box).to_have_value(C)
    page.context.set_offline(False)
    click(page, "Try again")
    expect(listed(page)).to_have_text(nearest(server, C, 14))


def test_compare_and_back_keep_the_scroll_position(page, server, shop):
    page.set_viewport_size({"width": 360, "height": 500})
    visit(page, server, "versions", model=shop)
    page.get_by_label("Word to compare").fill("drill")
    page.get_by_role("button", name="Compare").scroll_into_view_if_needed()
    assert (at_form := page.evaluate("scrollY")) > 0
    page.keyboard.press("Enter")
    expect(page.locator(".halves .card")).to_have_count(2)
    assert page.evaluate("scrollY") == at_form

    won = page.get_by_role("region", name="Won most").get_by_role("link").first
    won.scroll_into_view_if_needed()
    assert (at_link := page.evaluate("scrollY")) > at_form
    won.click()
    expect(page.locator(".answer")).to_be_visible()
    assert page.evaluate("scrollY") == 0
    page.go_back()
    expect(page.locator(".halves .card")).to_have_count(2)
    assert page.evaluate("scrollY") == at_link


def test_errors_give_no_advice_for_programmers(page, server):
    visit(page, server, "train", job="absent")
    expect(page.get_by_role("alert")).to_have_text("There is no job 'absent'.")
    visit(page, server, "words", word=f"{A} {C}")
    expect(page.get_by_role("alert")).to_contain_text("several words")
    assert "GET" not in page.get_by_role("alert").inner_text()
    click(page, "Try it as a search", "link")
    expect(page.locator(".answer h1")).to_have_text(f"{A} {C}")


def test_it_asks_for_a_key_and_keeps_the_last_that_worked(page, start_server, tmp_path):
    read, write = "read" * 4, "write" * 4
    server = start_server(read_keys=read, write_keys=write)

    def give(key, after):
        expect(page.get_by_role("dialog")).to_contain_text(after)
        page.get_by_label("API key", exact=True).fill(key)
        page.keyboard.press("Enter")

    page.goto(str(server.base_url))
    click(page, "Cancel")
    click(page, "Enter a key")
    give("wrong", after="needs an API key")
    give(read, after="not valid")
    (corpus := tmp_path / "corpus.txt").write_text(" ")
    page.set_input_files("#corpus", corpus)
    click(page, "Train")
    give("mistyped", after="needs a write key")
    expect(page.get_by_role("dialog")).to_contain_text("not valid")
    click(page, "Cancel")
    expect(page.get_by_role("alert")).to_contain_text("Training did not start")
    page.reload()
    page.set_input_files("#corpus", corpus)  # so the read key still works
    click(page, "Train")
    give(write, after="needs a write key")
    expect(page.get_by_role("heading", name="Training default")).to_be_visible()
    assert write not in page.url
    click(page, "Forget key")
    expect(page.get_by_role("dialog")).to_be_visible()


@pytest.mark.parametrize("text_size", [16, 28])
def test_every_view_fits_a_phone(page, server, shop, text_size):
    page.context.new_cdp_session(page).send("Page.setFontSizes", {"fontSizes": {"standard": text_size}})
    page.set_viewport_size({"width": 360, "height": 700})
    query = {"model": shop, "word": "drill", "q": "stainles fridge", "words": "drill,sofa"}
    for view in ("words", "search", "synonyms", "analogy", "plot", "versions", "train"):
        visit(page, server, view, **query)
        expect(page.locator("nav [aria-current]")).to_have_text(view.title())
        expect(page.locator(".loading, .drawing:empty")).to_have_count(0)  # a plot comes a frame later
        spilt = "all => all.filter(each => each.scrollWidth > each.clientWidth).map(each => each.className)"
        assert page.locator("html, .scroll, nav a").evaluate_all(spilt) == [], view
    assert page.locator("#model option:checked").inner_text().startswith("live (v2)")
    assert page.evaluate("parseFloat(getComputedStyle(document.body).fontSize)") > 0.9 * text_size


def test_a_share_is_shown_as_its_own_percentage(page, server):
    visit(page, server, "words")
    shown = page.evaluate(
        "import('/static/parts.js').then(({ percent }) => [0.29, 0.57, 0.9999].map(percent))"
    )
    assert shown == ["29%", "57%", "99%"]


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
