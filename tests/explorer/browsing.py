"""Steps that the explorer's tests share."""

from urllib.parse import urlencode

from tests.support.planted import CLUSTERS

A, B, C, D = CLUSTERS[0][:2] + CLUSTERS[1][:2]
MARKUP = ["<script>alert(1)</script>", "<img/src=x/onerror=alert(1)>", '"><b>bold', "&amp;#?=%20"]
RUSSIAN = ["москва", "россия", "столица", "ёжик", "достопримечательность", "город", "река", "улица"]
KOREAN = ["서울", "한국", "자동차", "학생", "학교", "도시", "대한민국", "바다"]


def visit(page, server, view, **query):
    page.goto(f"{server.base_url}/#/{view}?{urlencode(query)}")


def click(place, name, role="button"):
    place.get_by_role(role, name=name, exact=True).click()


def listed(place):
    return place.locator(".ranking .word")


def nearest(server, word, k, **query):
    return [result["word"] for result in server.json("/similar", word=word, k=k, **query)["results"]]


def downloaded(page, button):
    with page.expect_download() as download:
        click(page, button)
    return download.value.path()


def throttle(page, latency_ms=0, upload_rate=-1):
    """Slows the browser's network, or with no arguments restores it."""
    if not hasattr(page, "network"):
        page.network = page.context.new_cdp_session(page)
        page.network.send("Network.enable")
    conditions = {"latency": latency_ms, "uploadThroughput": upload_rate, "downloadThroughput": -1}
    page.network.send("Network.emulateNetworkConditions", conditions | {"offline": False})
