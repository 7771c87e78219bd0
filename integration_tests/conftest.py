import os

import pytest

import fault_project
import jinja_cache
from harness import Sandbox
from stored_projects import stored


def pytest_addoption(parser):
    parser.addoption(
        "--share", default="1/1", help="Run one share of the chosen tests: 2/6 is every sixth, from the second."
    )
    parser.addoption("--trino-share", default="1/1", help="The same for Trino's tests alone.")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    def share_of(chosen, option):
        share, shares = map(int, config.getoption(option).split("/"))
        return chosen[share - 1 :: shares]

    on_trino = [item for item in items if item.get_closest_marker("engines") and "trino" in item.nodeid]
    left_out = {*on_trino} - {*share_of(on_trino, "--trino-share")}
    items[:] = share_of([item for item in items if item not in left_out], "--share")


@pytest.fixture(scope="session", autouse=True)
def compiled_templates(tmp_path_factory):
    os.environ[jinja_cache.FOLDER] = str(tmp_path_factory.mktemp("jinja"))


@pytest.fixture
def sandbox(tmp_path):
    return Sandbox(tmp_path)


@pytest.fixture
def school(tmp_path):
    """A project that has run once, with four open exceptions and nothing signed."""
    return stored(tmp_path, "school")


@pytest.fixture(scope="session")
def baseline(tmp_path_factory):
    return fault_project.baseline(tmp_path_factory)


@pytest.fixture
def pending(baseline, tmp_path):
    """A project with one delivery published and another waiting."""
    return fault_project.copy_of(baseline.pending, tmp_path / "books")
