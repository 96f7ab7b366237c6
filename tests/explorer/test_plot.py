from io import BytesIO
from itertools import combinations
from math import hypot
from xml.etree import ElementTree

import cairosvg
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.explorer.browsing import (
    KOREAN,
    MARKUP,
    RUSSIAN,
    A,
    B,
    C,
    D,
    downloaded,
    listed,
    nearest,
    visit,
)
from tests.support.planted import CLUSTERS

BOXES = "all => all.map(each => each.getBBox()).map(box => [box.x, box.y, box.width, box.height])"


def test_several_words_at_an_arrows_end_are_not_taken_apart(page, server):
    E, F = CLUSTERS[2][:2]
    visit(page, server, "plot", words=f"{A} -> {B} {D}\n{A} → {C}, {E} {F}, ыыыы")
    expect(page.locator(".point text")).to_have_text([A, C, E, F])
    expect(page.locator(".arrow")).to_have_count(1)
    expect(page.locator(".notice li")).to_contain_text([f"{B} {D} is several words", "nothing like ыыыы"])
    expect(page.locator(".resolution")).to_contain_text(f"{E} {F} is no phrase")


def test_unseen_and_corrected_words_are_marked(page, server, shop):
    visit(page, server, "plot", words="sofa, laddre, drillmaster", model=shop)
    expect(page.locator(".point text")).to_have_text(["sofa", "laddre (as ladder)", "drillmaster (unseen)"])
    expect(page.locator(".resolution")).to_contain_text(["read as ladder", "not in the vocabulary"])
    visit(page, server, "plot", words="laddre", model=shop)
    expect(page.locator(".point.focus text")).to_have_text("ladder")
    expect(page.locator(".resolution")).to_contain_text("laddre was read as ladder")


def test_a_close_pair_has_an_arrow(page, server, scripts):
    visit(
        page, server, "plot", words=f"{RUSSIAN[0]} -> {RUSSIAN[0].upper()}, {KOREAN[0]}, {A}", model=scripts
    )
    expect(page.locator(".arrow")).to_have_count(1)
    [(_, _, *size)] = page.locator(".arrow").evaluate_all(BOXES)
    assert max(size) > 20


def test_typing_goes_on_after_ctrl_enter(page, server):
    visit(page, server, "plot")
    box = page.get_by_label("Words to plot")
    box.click()
    for typed, points in (f"{A} -> {B}\n", 2), (f"{C} -> {D}", 4):
        page.keyboard.type(typed)
        page.keyboard.press("Control+Enter")
        expect(page.locator(".point")).to_have_count(points)
    expect(box).to_have_value(f"{A} -> {B}\n{C} -> {D}")


def test_the_saved_plot_shows_its_labels_outside_a_browser(page, server):
    visit(page, server, "plot", words=f"{A} -> {C}, {B}, {D}")
    expect(page.locator(".point text")).to_have_count(4)
    png = cairosvg.svg2png(downloaded(page, "Save as SVG").read_bytes())
    pixels = np.array(Image.open(BytesIO(png)).convert("L"))
    for x, y, wide, high in np.round(page.locator(".point text").evaluate_all(BOXES)).astype(int):
        assert 0.05 < (pixels[y : y + high, x : x + wide] < 140).mean() < 0.5


def test_markup_stays_text_on_the_page_and_in_the_saved_plot(page, server, scripts):
    visit(page, server, "words", word=MARKUP[0], model=scripts)
    expect(listed(page)).to_have_text(nearest(server, MARKUP[0], 14, model=scripts))
    listed(page).get_by_text(MARKUP[3]).click()
    expect(page.locator(".point.focus text")).to_have_text(MARKUP[3])
    expect(page.locator("main script, main img")).to_have_count(0)

    saved = ElementTree.parse(downloaded(page, "Save as SVG"))
    assert set(MARKUP) <= {text.text for text in saved.iterfind(".//{*}text")}
    assert saved.find(".//{*}script") is None
    assert saved.find(".//{*}circle").get("fill").startswith("rgb")


@pytest.mark.parametrize("width", [1200, 360])
def test_labels_in_any_script_stay_apart_and_belong_to_one_point(page, server, scripts, width):
    words = RUSSIAN + KOREAN + CLUSTERS[0][:8]
    page.set_viewport_size({"width": width, "height": 800})
    visit(page, server, "plot", words=",".join(words), model=scripts)
    expect(page.locator(".point text")).to_have_text(words)
    boxes = page.locator(".point text").evaluate_all(BOXES)
    for (x, y, wide, high), (other_x, other_y, other_wide, other_high) in combinations(boxes, 2):
        across = min(x + wide, other_x + other_wide) - max(x, other_x)
        down = min(y + high, other_y + other_high) - max(y, other_y)
        assert min(across, down) <= 2  # a line's box is a little taller than its letters

    def gap(box, x, y):
        return hypot(max(box[0] - x, 0, x - box[0] - box[2]), max(box[1] - y, 0, y - box[1] - box[3]))

    dots = page.locator(".point circle").evaluate_all(
        "all => all.map(dot => [dot.cx, dot.cy].map(at => at.baseVal.value))"
    )
    leaders = page.locator(".leader").evaluate_all(
        "all => all.map(line => line.getAttribute('d').split(/[ML ]/).slice(1).map(Number))"
    )
    for box, own in zip(boxes, dots, strict=True):
        ends = [line[2:] for line in leaders if line[:2] == pytest.approx(own, abs=1e-3)]
        nearest_other = min(gap(box, *dot) for dot in dots if dot is not own)
        assert min(gap(box, *place) for place in [own, *ends]) < nearest_other
