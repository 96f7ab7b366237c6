"""Data folders as the releases of each model format left them. These files are never written again."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.shop import LOG


def holds(reply, earlier):
    """A later release may add fields."""
    if isinstance(earlier, dict):
        return all(holds(reply[name], value) for name, value in earlier.items())
    if isinstance(earlier, list):
        return len(reply) == len(earlier) and all(map(holds, reply, earlier))
    return reply == pytest.approx(earlier, abs=1e-6)


@pytest.mark.parametrize(
    "archive", sorted(Path(__file__).with_name("released").glob("*.zip")), ids=lambda a: a.stem
)
def test_a_data_folder_opens_whole_and_serves_as_a_base(archive, start_server, tmp_path):
    shutil.unpack_archive(archive, tmp_path)
    server, answers = start_server(), json.loads((tmp_path / "answers.json").read_bytes())
    for path, earlier in answers["replies"].items():
        assert holds(server.get(path).json(), earlier), path
    for version in server.json("/models/shop")["versions"]:
        assert version["was_live"] == (version["live"] or server.json(f"/jobs/{version['job']}")["promoted"])
    asked = {"model": "shop@1", "input": ["Wireless laptop charger", "the garden"]}
    assert holds(server.post("/v1/embeddings", json=asked).json(), answers["embeddings"])
    assert "notebook => notebook, laptop" in server.get("/models/shop/synonyms").text

    job = server.train("shop", LOG, base="shop@1", threads=1)
    assert (job["version"], job["promoted"]) == (3, True)
    assert "ratings" in server.json("/models/shop@3")["versions"][0]["scores"]
