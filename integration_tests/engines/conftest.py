from pathlib import Path

import pytest

import servers
from sites import SERVERS, Shop


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.engines)
            # Each process starts the servers that it needs, and Trino's tests take longer than all the rest.
            item.add_marker(pytest.mark.xdist_group("trino" if "trino" in item.nodeid else "others"))


@pytest.fixture(scope="session")
def duckdb_env():
    return {}


@pytest.fixture(scope="session")
def postgres_env():
    with servers.postgres() as env:
        yield env


@pytest.fixture(scope="session")
def trino_env():
    with servers.trino() as env:
        yield env


@pytest.fixture(params=["duckdb", *SERVERS])
def engine(request):
    return request.param, request.getfixturevalue(f"{request.param}_env")


@pytest.fixture(params=SERVERS)
def server(request):
    return request.param, request.getfixturevalue(f"{request.param}_env")


@pytest.fixture
def shop(tmp_path, engine):
    return Shop(tmp_path, *engine)


@pytest.fixture
def server_shop(tmp_path, server):
    return Shop(tmp_path, *server)
