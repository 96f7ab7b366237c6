from playwright.sync_api import expect

from tests.explorer.browsing import click, downloaded, visit


def texts(pairs):
    return [f"{pair['word']} → {pair['synonym']}" for pair in pairs]


def test_rules_are_found_sorted_and_marked_as_new(page, server, shop):
    pairs = server.json(f"/models/{shop}/synonyms", format="json")["pairs"]
    visit(page, server, "synonyms", model=shop)
    rules = page.locator(".pair")
    expect(rules).to_have_text(texts(pairs))
    page.get_by_label("Sort").select_option("weakest")
    pairs.sort(key=lambda pair: pair["score"])
    expect(rules).to_have_text(texts(pairs))
    page.get_by_label("Show").select_option("new")
    expect(rules).to_have_text(texts(pair for pair in pairs if pair["new"]))
    page.get_by_label("Find a word").fill("Fridge")
    for _ in range(2):
        expect(rules).to_have_text(["fridge → refrigerator"])
        expect(page.locator("tbody tr")).to_contain_text("newcustomers' clicks")
        page.reload()


def test_reviewing_by_keyboard_changes_the_file(page, server, shop, lists):
    visit(page, server, "synonyms", model=shop, kind="clicks", sort="word")
    expect(page.locator(".pair")).to_have_text(["fridge → refrigerator", "sheetrock → drywall"])
    theirs = ["couch", "sofa"]
    server.put(f"/models/{shop}/synonyms/accept", json={"pairs": [theirs]})
    verdicts = page.locator(".verdict .badge")

    page.get_by_label("Sort").focus()
    for key in ("Tab", "a", "r"):
        page.keyboard.press(key)
    expect(verdicts).to_have_text(["accepted", "rejected"])
    assert lists() == {
        "synonyms/accept": [theirs, ["fridge", "refrigerator"]],
        "synonyms/reject": [["sheetrock", "drywall"]],
    }
    saved = downloaded(page, "Download the rules").read_text()
    assert saved == server.get(f"/models/{shop}/synonyms").text
    assert "fridge => fridge, refrigerator" in saved and "sheetrock" not in saved
    assert "fridge,refrigerator,accepted" in downloaded(page, "As a spreadsheet").read_text()

    page.locator(".pair").last.click()
    for key in ("u", "ArrowUp", "r"):
        page.keyboard.press(key)
    expect(verdicts).to_have_text(["rejected"])
    assert lists() == {"synonyms/accept": [theirs], "synonyms/reject": [["fridge", "refrigerator"]]}


def test_a_rejection_shows_on_the_rules_that_it_takes_along(page, server, shop, lists):
    visit(page, server, "synonyms", model=shop, related=1, find="drill", sort="word")
    row = page.locator("tbody tr").filter(has_text="same topic").filter(has_text="drill → ").first
    other = row.locator("bdi").last.inner_text()
    click(row, "Reject")
    expect(row.locator(".verdict .badge")).to_have_text("rejected")
    expect(page.get_by_role("row", name=f"drills → {other}")).to_contain_text("went with another")


def test_a_verdict_that_could_not_be_saved_says_so(page, server, shop, lists):
    visit(page, server, "synonyms", model=shop, find="fridge")
    expect(page.locator(".pair")).to_have_count(1)
    page.context.set_offline(True)
    click(page, "Reject")
    expect(page.locator(".verdict .badge")).to_have_text("not saved")
    page.context.set_offline(False)
    click(page, "Try again")
    expect(page.locator(".verdict .badge")).to_have_text("rejected")
    assert lists() == {"synonyms/reject": [["fridge", "refrigerator"]]}
