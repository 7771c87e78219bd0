import pytest

from harness import Sandbox
from office import Workbench


@pytest.fixture
def office(tmp_path):
    box = Sandbox(tmp_path)
    box.restore("office")
    return box


@pytest.fixture
def workbench(office):
    return Workbench.of(office)
