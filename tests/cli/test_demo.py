import os
import re
import subprocess
import sys

import httpx
import pytest

from nearword import open_published
from tests.support.planted import CLUSTERS

DEMO = [sys.executable, "-m", "nearword_app", "demo", "--dim=12", "--epochs=3", "--device=cpu"]


def test_it_trains_on_docstrings_and_leaves_the_users_service_alone(server, tmp_path):
    def state():
        return server.json("/models/default"), [job["id"] for job in server.json("/jobs")["jobs"]]

    before = state()
    theirs = {
        "NEARWORD_URL": str(server.base_url),
        "NEARWORD_PORT": str(server.port),
        "NEARWORD_DATA_DIR": str(server.data_dir),
        "NEARWORD_DATABASE_URL": f"sqlite:///{server.data_dir}/nearword.db",
    }
    ran = subprocess.run(DEMO, cwd=tmp_path, env=os.environ | theirs, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert state() == before

    model = open_published(data_dir=tmp_path / re.search(r"serve --data-dir (\S+)", ran.stdout)[1])
    assert f"socket\n    {model.similar('socket')[0].word} 0." in ran.stdout
    assert "is read as 'current working directory'" in ran.stdout
    assert re.search(r"^diretcory \(read as directory, .*\)\n    directory ", ran.stdout, re.MULTILINE), (
        ran.stdout
    )


def test_it_trains_on_files_and_serves_until_it_is_stopped(corpus, tmp_path):
    (earlier := tmp_path / "nearword-demo" / "1").mkdir(parents=True)
    with subprocess.Popen(
        [*DEMO, corpus, "--serve"], cwd=tmp_path, stdout=subprocess.PIPE, text=True
    ) as demo:
        try:
            url = next(line for line in demo.stdout if "Serving" in line).split()[4]
            assert httpx.get(f"{url}similar", params={"word": CLUSTERS[0][0]}, trust_env=False).is_success
        finally:
            demo.terminate()
        assert "--data-dir nearword-demo/2" in demo.stdout.read()
    assert demo.returncode == 0 and not any(earlier.iterdir())
    with pytest.raises(httpx.ConnectError):
        httpx.get(url, trust_env=False)


def test_a_failure_gives_its_cause_and_leaves_nothing(tmp_path):
    (empty := tmp_path / "empty.txt").write_text("...\n")
    ran = subprocess.run([*DEMO, empty], cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 1 and "Error: " in ran.stderr and "Traceback" not in ran.stderr
    assert not any((tmp_path / "nearword-demo").iterdir())
