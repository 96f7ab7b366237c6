from playwright.sync_api import expect

from tests.explorer.browsing import MARKUP, click, visit


def test_a_query_is_completed_and_shown_as_the_backend_gets_it(page, server, shop):
    visit(page, server, "search", model=shop)
    expect(page.get_by_label("Query")).to_be_focused()
    page.keyboard.type("cordless gridn")
    completions = [
        each["text"] for each in server.json("/complete", q="cordless gridn", k=7, model=shop)["results"]
    ]
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_text(completions)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".answer h1")).to_have_text("cordless grinder")
    expect(page.get_by_role("listbox")).to_be_hidden()

    page.get_by_label("Query").fill("stainles fridge")
    page.keyboard.press("Enter")
    expect(page.locator(".answer h1")).to_have_text("stainless fridge")
    terms = server.json("/expand", q="stainles fridge", model=shop)["terms"]
    expect(page.locator(".term")).to_have_text(["stainles → stainless", "fridge"])
    weights = page.locator("[data-label=Weight]").all_inner_texts()
    assert all(abs(float(shown) - term["weight"]) < 0.006 for shown, term in zip(weights, terms, strict=True))
    expect(page.locator(".related bdi")).to_have_text(
        [each["word"] for term in terms for each in term["related"]]
    )


def test_a_click_overrules_the_model_and_keeps_what_others_added(page, server, shop, lists):
    visit(page, server, "search", q="stainles fridge", model=shop)
    answer, related = page.locator(".answer h1"), page.locator(".related").get_by_text("refrigerator")
    expect(related).to_be_visible()
    theirs = ["sofa", "chair"]
    server.put(f"/models/{shop}/synonyms/reject", json={"pairs": [theirs]})

    click(page, "Reject refrigerator for fridge")
    expect(page.get_by_text("fridge and refrigerator are kept apart")).to_be_visible()
    expect(related).to_have_count(0)
    click(page, "Keep stainles as typed")
    expect(answer).to_have_text("stainles fridge")
    rejected = {"synonyms/reject": [theirs, ["fridge", "refrigerator"]]}
    assert lists() == rejected | {"words/protect": ["stainles"]}

    page.get_by_label("Correct stainles to").fill("stain")
    page.keyboard.press("Enter")
    expect(answer).to_have_text("stain fridge")
    assert lists() == rejected | {"corrections": [["stainles", "stain"]]}

    click(page.get_by_role("listitem").filter(has_text="fridge and"), "Undo")
    expect(related).to_be_visible()
    assert lists()["synonyms/reject"] == [theirs]


def test_another_reading_is_forced_in_one_click(page, server, shop, lists):
    reply = server.json("/expand", q="ceiling fanz", model=shop)
    other = next(each["text"] for each in reply["alternatives"] if each["text"] != "ceiling fanz")
    visit(page, server, "search", q="ceiling fanz", model=shop)
    click(page, f"Always fanz → {other.split()[1]}")
    expect(page.locator(".answer h1")).to_have_text(other)


def test_markup_in_a_query_or_a_list_stays_text(page, server, shop, lists):
    server.put(f"/models/{shop}/synonyms/accept", json={"pairs": [["sofa", MARKUP[1]]]})
    visit(page, server, "search", q=f"sofa {MARKUP[0]}", model=shop)
    expect(page.locator(".related bdi").first).to_have_text(MARKUP[1])
    expect(page.locator(".answer h1")).to_contain_text("</")
    visit(page, server, "synonyms", model=shop)
    expect(page.locator(".pair").first).to_have_text(f"sofa → {MARKUP[1]}")
    expect(page.locator("main script, main img")).to_have_count(0)
