import os

import pytest

from tests.support.cluster import S3, SHORT_TIMES, Cluster, Postgres, Redis
from tests.support.registry import open_registry


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as daemon:
        yield daemon


@pytest.fixture(scope="session")
def s3_daemon():
    with S3() as daemon:
        yield daemon


@pytest.fixture(scope="module")
def s3(s3_daemon):
    """Also points this process's own S3 clients at it."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name, value in s3_daemon.variables.items():
            patch.setenv(name, value)
        yield s3_daemon


@pytest.fixture(scope="module")
def broker():
    with Redis() as daemon:
        yield daemon


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, postgres, broker, s3):
    with Cluster(tmp_path_factory.mktemp("cluster"), postgres, broker, s3, **SHORT_TIMES) as cluster:
        yield cluster


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'tests.db'}"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def registry(tmp_path, database_url):
    return open_registry(tmp_path / "data", database_url=database_url)
