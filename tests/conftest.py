import pytest
from hypothesis import settings

pytest.register_assert_rewrite("tests.support")

from tests.support.server import Server  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Shared by all tests, each of which uses model names of its own. `default` holds the planted corpus."""
    server = Server(tmp_path_factory.mktemp("data"))
    try:
        server.train()
        yield server
    finally:
        server.stop()


@pytest.fixture(autouse=True)
def cancel_leftover_jobs(request):
    """The shared server runs one job at a time, so an endless one would hold up every later test."""
    server = request.getfixturevalue("server") if "server" in request.fixturenames else None
    yield
    for state in ("queued", "running") if server else ():
        for job in server.json("/jobs", state=state)["jobs"]:
            server.delete(f"/jobs/{job['id']}")


@pytest.fixture
def start_server(tmp_path):
    """For tests that need their own settings or stop the server."""
    started = []

    def start(data_dir=tmp_path / "data", **settings):
        started.append(Server(data_dir, **settings))
        return started[-1]

    yield start
    for server in started:
        server.stop()
