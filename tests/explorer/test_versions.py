from playwright.sync_api import expect

from tests.explorer.browsing import A, click, listed, nearest, visit
from tests.support.planted import TEXTS


def test_a_held_back_version_is_marked_and_never_offered_as_a_rollback(page, server):
    name = "page-versions"
    first, held, _ = (server.train(name, texts)["id"] for texts in (TEXTS, TEXTS[:200], TEXTS))
    page.on("dialog", lambda dialog: dialog.accept())

    visit(page, server, "train")
    expect(page.get_by_role("row", name=f"{name}@2")).to_contain_text("held back")
    visit(page, server, "train", job=held)
    expect(page.locator(".card-head .badge")).to_have_text("held back")
    expect(page.locator(".notice.warning")).to_contain_text("The corpus shrank")
    visit(page, server, "train", job=first)
    expect(page.locator(".notice.success")).to_contain_text("Version 3 is live now")
    click(page, "Explore it", "link")
    expect(page.get_by_text(f"This is version 1 of {name}, which is not live")).to_be_visible()
    expect(page.get_by_label("Model")).to_have_value(f"{name}@1")

    visit(page, server, "versions", model=name, word=A, left=1, right=2)
    expect(page.locator("td button")).to_have_text(["Promote v2", "Roll back to v1"])
    expect(page.locator("tbody tr").nth(1)).to_contain_text("held backThe corpus shrank")
    for side in range(2):
        column = listed(page.locator(".halves .card").nth(side))
        expect(column).to_have_text(nearest(server, A, 12, model=f"{name}@{side + 1}"))
    click(page, "Roll back to v1")
    expect(page.locator("td button")).to_have_text(["Promote v3", "Promote v2"])
    assert server.json("/similar", word=A, model=name)["version"] == 1

    visit(page, server, "train", job=held)
    click(page, "Promote anyway")
    expect(page.locator("td button")).to_have_text(["Promote v3", "Roll back to v1"])
    expect(page.locator("tbody").get_by_text("held back")).to_have_count(0)


def test_the_search_evaluation_leads_to_its_queries(page, server, shop):
    scores = server.json(f"/models/{shop}@2")["versions"][0]["scores"]["searches"]
    visit(page, server, "versions", model=shop)
    rankings = page.locator("[data-label=Ranking]")
    expect(rankings).to_have_count(4)
    for shown, method in zip(rankings.all_inner_texts(), scores["methods"].values(), strict=True):
        assert abs(float(shown) - method["ndcg_at_10"]) < 0.0006
    for side in ("lost", "won"):
        links = page.get_by_role("region", name=f"{side} most").get_by_role("link")
        expect(links).to_have_text([each["query"] for each in scores[side]])
    links.first.click()
    expect(page.locator(".answer h1")).to_have_text(scores["won"][0]["corrected"])

    visit(page, server, "versions", model=f"{shop}@1")
    expect(page.get_by_text("Version 1 has not been scored on searches")).to_be_visible()
