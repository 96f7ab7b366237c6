"""Keys, the guards of a service without them, and settings that are refused."""

import json
import subprocess
import sys

import pytest

from nearword.errors import InvalidInput
from nearword.settings import Settings
from nearword_app.http.access import Access
from tests.support.server import (
    ENDLESS,
    NO_GPU,
    Server,
    environment,
    free_port,
    job_processes,
    problem,
    wait_for,
)

READ, WRITE = "read-0123456789abcdef", "write-0123456789abcdef"
PUBLIC = {"/", "/health", "/ready", "/docs", "/openapi.json"}


def bearer(key):
    return {"authorization": f"Bearer {key}"}


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("locked")
    server = Server(folder / "data", folder / "log", read_keys=f"{READ}-old, {READ}", write_keys=WRITE)
    yield server
    server.stop()


def test_every_route_asks_for_the_right_key(locked):
    for path, operations in locked.json("/openapi.json")["paths"].items():
        for method, operation in operations.items():
            url = path.replace("{", "").replace("}", "")
            statuses = [
                locked.request(method, url, headers=headers).status_code
                for headers in ({}, bearer(WRITE[:-1]), bearer(READ), {"x-api-key": READ}, bearer(WRITE))
            ]
            is_read = method == "get" or path in ("/similar", "/vector", "/expand", "/v1/embeddings")
            expected = (
                [0] * 5 if path in PUBLIC else [401, 401, 0, 0, 0] if is_read else [401, 401, 403, 403, 0]
            )
            assert [status if status in (401, 403) else 0 for status in statuses] == expected, (method, path)
            assert bool(operation["security"]) == (path not in PUBLIC)
    assert locked.get("/docs").status_code == 200
    assert locked.get("/static/../models").status_code == 401
    assert locked.get("/static/%2e%2e/models").status_code == 404
    assert locked.get("/models").headers["www-authenticate"] == "Bearer"


def test_a_key_is_checked_before_the_body_is_read(locked):
    problem(locked.post("/train", content=iter(lambda: b"text " * 9999, None)), 401, "invalid_key")


def test_the_log_is_json_with_request_ids_and_holds_no_key_or_query(locked):
    response = locked.get("/similar?word=private", headers=bearer(f"{READ}x") | {"x-request-id": "trace-1"})
    assert response.headers["x-request-id"] == "trace-1"
    assert (
        len({locked.get("/health", headers={"x-request-id": "a b"}).headers["x-request-id"] for _ in "12"})
        == 2
    )
    wait_for(lambda: "trace-1" in locked.log.read_text())
    log = locked.log.read_text()
    (line,) = (line for line in map(json.loads, log.splitlines()) if line.get("request_id") == "trace-1")
    assert (line["path"], line["status"]) == ("/similar", 401)
    assert READ not in log
    assert "private" not in log


def test_without_keys_a_web_page_gets_nowhere(server):
    for origin in ("https://other.example", "null", "http://127.0.0.1:1"):
        problem(server.post("/train", content=b"text", headers={"origin": origin}), 403, "foreign_origin")
    problem(server.post("/train", headers={"origin": f"http://127.0.0.1:{server.port}"}), 422, "no_corpus")
    for host in ("other.example", "localhost.other.example", "127.0.0.1.other.example:80"):
        problem(server.get("/models", headers={"host": host}), 403, "unknown_host")
    for host in ("LOCALHOST:8000", "[::1]:8000"):
        assert server.get("/models", headers={"host": host}).status_code == 200
    problem(server.post("/train", json={"uri": str(server.data_dir)}), 403, "uri_not_allowed")


def test_other_addresses_need_keys_or_an_opt_out():
    for host in ("0.0.0.0", "::", "", "search.example"):
        with pytest.raises(InvalidInput, match="NEARWORD_WRITE_KEYS"):
            Access(Settings(host=host))
    open_to_all = Access(Settings(host="0.0.0.0", allow_anonymous=True, allowed_hosts="Search.example"))
    open_to_all.check("POST", "/train", {b"host": b"search.example:8000"})


@pytest.mark.parametrize(
    ("command", "settings", "named"),
    [
        ("serve", {"write_keys": "hunter2", "limits__k": "many"}, "NEARWORD_WRITE_KEYS"),
        ("serve", {"limits__k": "many"}, "NEARWORD_LIMITS__K"),
        ("worker", {}, "NEARWORD_BROKER_URL"),
        (
            "worker --queue gpu",
            {"broker_url": f"redis://127.0.0.1:{free_port()}", **NO_GPU},
            "gpu cannot be used",
        ),
        ("migrate", {"database_url": f"postgres://me:hunter2@127.0.0.1:{free_port()}/db"}, "refused"),
    ],
    ids=["short key", "limit", "no broker", "no gpu", "no database"],
)
def test_bad_settings_get_a_message(tmp_path, command, settings, named):
    arguments = [sys.executable, "-m", "nearword_app", *command.split(), "--data-dir", tmp_path]
    result = subprocess.run(arguments, env=environment(**settings), capture_output=True, text=True)
    assert result.returncode == 1
    assert named in result.stderr
    assert "Traceback" not in result.stderr
    assert "hunter2" not in result.stderr


def test_a_job_inherits_no_key(start_server):
    server = start_server(read_keys=READ, write_keys=WRITE, api_key=WRITE)
    server.headers.update(bearer(WRITE))
    server.submit(**ENDLESS).raise_for_status()
    (process,) = wait_for(lambda: job_processes(server))
    assert not {READ, WRITE} & set(process.environ().values())
