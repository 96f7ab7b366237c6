import pytest
from playwright.sync_api import expect

from tests.explorer.browsing import A, click, listed, throttle, visit
from tests.support.catalogue import write_records
from tests.support.planted import TEXTS
from tests.support.server import ENDLESS, QUICK


@pytest.fixture
def corpus(tmp_path):
    records = (
        {"id": at, "title": text, "notes, long": text, "other": "unwanted"} for at, text in enumerate(TEXTS)
    )
    return write_records(tmp_path / "products.jsonl", records)


def fill(page, corpus, **fields):
    page.set_input_files("#corpus", corpus)
    page.locator("details").evaluate("details => details.open = true")
    page.select_option("[name=device]", "cpu")
    for name, value in (QUICK | fields).items():
        page.fill(f"[name={name}]", str(value))


def drop(page, path, zone):
    page.locator(zone).scroll_into_view_if_needed()
    box, browser = page.locator(zone).bounding_box(), page.context.new_cdp_session(page)
    drag = {
        "x": box["x"] + 20,
        "y": box["y"] + 20,
        "data": {"items": [], "files": [str(path)], "dragOperationsMask": 1},
    }
    for step in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", drag | {"type": step})


def jobs_of(server, model):
    return server.json("/jobs", model=model)["jobs"]


def test_from_an_empty_service_to_a_model_and_a_cancelled_job(page, start_server, corpus, tmp_path):
    server = start_server(teachers="some/encoder")
    page.goto(str(server.base_url))
    expect(page.get_by_role("heading", name="There is no model yet")).to_be_visible()
    fill(page, corpus, field='title, "notes, long"')
    (log := tmp_path / "log.txt").write_text(f"{A}\n" * 5)
    drop(page, log, ".drop.queries")
    clicks = [{"query": A, "id": 0}, {"query": A, "id": "gone"}]
    page.set_input_files("#clicks", write_records(tmp_path / "clicks.jsonl", clicks))
    click(page, "Train")
    expect(page.get_by_text("default@1 went live.")).to_be_visible()
    expect(page.locator(".inputs p")).to_have_text(
        [
            "Corpus: products.jsonl",
            "Query log: log.txt (5 rows)",
            "Clicks: clicks.jsonl (2 rows)",
            "Fields read: title, notes, long",
        ]
    )
    expect(page.locator(".notice.warning")).to_contain_text("1 id that the corpus lacks, such as gone")
    assert len(page.get_attribute(".loss polyline", "points").split()) == QUICK["epochs"]

    click(page, "Explore it", "link")
    page.get_by_label("Word", exact=True).fill(misspelt := A + A[-1])
    page.keyboard.press("Enter")
    expect(listed(page).first).to_have_text(A)
    expect(page.locator(".resolution")).to_contain_text(f"{misspelt} was read as {A}")

    endless = server.submit(threads=1, **ENDLESS).json()["id"]
    click(page, "Train", "link")
    expect(page.locator(".drop.queries")).to_contain_text("Query log (optional)")
    fill(page, corpus, model="taught")
    page.get_by_label("Teacher").first.select_option("some/encoder")
    click(page, "Train")
    expect(page.locator(".inputs")).to_contain_text("Teacher: some/encoder")
    page.once("dialog", lambda dialog: dialog.dismiss())
    click(page, "Cancel job")
    with page.expect_response("**/jobs/*"):
        pass
    assert jobs_of(server, "taught")[0]["state"] == "queued"
    page.once("dialog", lambda dialog: dialog.accept())
    click(page, "Cancel job")
    expect(page.get_by_text("The job was cancelled.")).to_be_visible()

    visit(page, server, "train", job=endless)
    expect(page.get_by_text(" left")).to_contain_text("about")


def test_a_failed_job_is_tried_again_as_it_was_and_the_tabs_follow(page, server, corpus):
    def expect_the_same_form():
        for name, value in {"model": "page-experiment", "field": "titel", "dim": "12"}.items():
            expect(page.locator(f"[name={name}]")).to_have_value(value)

    visit(page, server, "train", model="default")
    expect(page.get_by_text("This replaces the live version of default")).to_be_visible()
    fill(page, corpus, model="page-experiment", field="titel")
    click(page, "Train")
    expect(page.get_by_role("alert")).to_contain_text("titel")
    assert "`" not in page.get_by_role("alert").inner_text()
    click(page, "Change and try again", "link")
    expect_the_same_form()
    expect(page.locator(".drop.corpus b")).to_contain_text("products.jsonl, ")

    page.goto("about:blank")
    visit(page, server, "train", model="default")
    expect_the_same_form()
    expect(page.locator(".drop.corpus b")).to_have_text("Choose products.jsonl again")
    fill(page, corpus, field="title")
    click(page, "Train")
    expect(page.get_by_text("page-experiment@1 went live.")).to_be_visible()
    expect(page.get_by_label("Model", exact=True)).to_have_value("page-experiment")
    click(page, "Versions", "link")
    expect(page.get_by_role("heading", name="Versions of page-experiment")).to_be_visible()


def test_a_bad_name_or_option_is_shown_before_anything_is_uploaded(page, server, corpus):
    uploads = []
    page.on(
        "request", lambda sent: "multipart" in sent.headers.get("content-type", "") and uploads.append(sent)
    )
    visit(page, server, "train")
    for name, value, told in [
        ("model", "My Shop", "small letters"),
        ("epochs", "0", "epochs"),
        ("dim", "999999", "the limit is"),
        ("base", "absent@1", "no model 'absent'"),
    ]:
        fill(page, corpus, **{"model": "page-refused", name: value})
        click(page, "Train")
        expect(page.get_by_role("alert")).to_contain_text(told)
        expect(page.get_by_role("alert")).to_be_in_viewport()
        expect(page.locator(f"[name={name}]")).to_be_focused()
    assert uploads == []


def test_a_folder_or_a_changed_file_is_not_blamed_on_the_service(page, server, corpus):
    visit(page, server, "train")
    drop(page, corpus.parent, ".drop.corpus")
    expect(page.get_by_role("alert")).to_contain_text(f"{corpus.parent.name} is a folder")
    fill(page, corpus, model="page-refused")
    expect(page.locator(".drop.corpus b")).to_contain_text("MB")
    corpus.unlink()
    click(page, "Train")
    expect(page.get_by_role("alert")).to_contain_text("products.jsonl cannot be read")


def test_an_upload_is_seen_and_cancelled_from_any_view_and_leaves_the_user_there(page, server, corpus):
    def start_and_leave():
        click(page, "Train", "link")
        fill(page, corpus, model="page-upload", field="title")
        throttle(page, upload_rate=corpus.stat().st_size // 100)  # it lasts until the test lets it end
        click(page, "Train")
        page.wait_for_selector("#upload progress:not([value='0'])")
        click(page, "Plot", "link")
        expect(page.get_by_label("Words to plot")).to_be_visible()

    visit(page, server, "words")
    start_and_leave()
    click(page, "Cancel upload")
    expect(page.get_by_text("The upload was cancelled.")).to_be_visible()
    start_and_leave()
    throttle(page)
    expect(page.get_by_role("link", name="Follow the job")).to_be_visible()
    assert "#/plot" in page.url
    assert len(jobs_of(server, "page-upload")) == 1

    click(page, "Train", "link")
    expect(page.get_by_role("row", name="page-upload")).to_contain_text("products.jsonlsucceeded")
    server.submit("page-later", texts=[" "])
    expect(page.get_by_role("row", name="page-later")).to_contain_text("failed")
