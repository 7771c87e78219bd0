"""The library's page, run as it is written."""

import doctest
import inspect

import pytest

from crossfoot import Books
from harness import REPO

PAGE = REPO / "docs/library.md"


@pytest.mark.stories
def test_each_example_gives_what_the_page_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, tried = doctest.testfile(str(PAGE), module_relative=False)
    assert (failed, tried) == (0, PAGE.read_text().count(">>> "))


def test_the_page_names_each_method():
    methods = [name for name, _ in inspect.getmembers(Books, inspect.isfunction) if name[0] != "_"]
    assert [name for name in methods if f"{name}`" not in PAGE.read_text()] == []
