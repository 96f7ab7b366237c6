import gzip
import io
import json
import zipfile

import fasttext
import numpy as np

from tests.support.model_files import UNSEEN, peer_model
from tests.support.planted import TEXTS
from tests.support.server import QUICK, problem


def test_a_fasttext_file_goes_in_and_comes_out(server, tmp_path):
    path = peer_model(tmp_path)
    upload = {"file": ("wiki.bin.gz", gzip.compress(path.read_bytes()))}
    job = server.post("/models/files-in/import", files=upload, data={"wait": 240}).json()
    assert (job["kind"], job["state"], job["version"], job["promoted"]) == ("import", "succeeded", 1, True)
    assert job["files"] == {"file": ["wiki.bin.gz"]}
    assert server.json("/models/files-in")["versions"][0]["imported"]["format"] == "fasttext"

    response = server.get("/models/files-in@1/export", params={"format": "fasttext"})
    assert response.headers["content-disposition"] == 'attachment; filename="files-in-1.bin"'
    (tmp_path / "out.bin").write_bytes(response.content)
    original, exported = fasttext.load_model(str(path)), fasttext.load_model(str(tmp_path / "out.bin"))
    for word in ["Car", "car", "차", *UNSEEN]:
        ours = server.json("/vector", model="files-in", word=word, resolve="subword", normalize=False)
        np.testing.assert_allclose([ours["vector"], exported[word]], [original[word]] * 2, atol=1e-5)


def test_bad_imports_and_exports(server):
    failed = server.post("/models/files-bad/import", params={"wait": 240}, content=b"3 2\na 1 2\n")
    assert "declares 3 words and holds 1" in problem(failed, 422, "bad_model_file")
    problem(server.post("/models/files-bad/import"), 422, "bad_upload")
    problem(server.post("/models/files-bad/import", params={"dim": 5}, content=b"a 1"), 422, "invalid_option")
    problem(server.get("/models/files-bad/export"), 404, "unknown_model")
    assert server.get("/models/default/export", params={"format": "onnx"}).status_code == 422


def test_an_archived_search_export_with_phrases_and_chinese(server):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        hits = [{"_source": {"title": "New York 我在北京", "body": f"<p>{text}</p>"}} for text in TEXTS]
        archive.writestr("hits.ndjson", "\n".join(map(json.dumps, [*hits, {"_source": {}}])))
    fields = {"field": ["_source.title", "_source.body"], "model": "files-phrases", "phrases": True}
    job = server.post("/train", params=QUICK | fields | {"wait": 240}, content=data.getvalue()).json()
    assert (job["corpus"]["documents"], job["corpus"]["skipped"]) == (len(TEXTS), {"no_text": 1})
    assert job["corpus"]["sample"][:3] == ["new", "york", "我在"]
    for word in "New York", "york", "北京":
        found = server.json("/similar", model="files-phrases", word=word)
        assert (found["match"], found["resolved"]) == ("exact", word.lower())
    several = server.get("/similar", params={"model": "files-phrases", "word": "york new"})
    assert "/expand" in problem(several, 422, "several_words")


def test_bad_reading_options_are_refused_before_a_job_is_queued(server):
    for option in "encoding", "format":
        response = server.post("/train", params={option: "nonsense"}, content=b"some text")
        assert option in problem(response, 422, "invalid_option")
