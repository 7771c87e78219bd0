"""Compiling the same templates again is a third of each command's time, so the tests' commands share the results."""

import hashlib
import marshal
import os
import threading
from pathlib import Path

import jinja2

FOLDER = "CROSSFOOT_TEST_JINJA_CACHE"
_compile = jinja2.Environment.compile


def share_compiled_templates():
    if FOLDER in os.environ:
        jinja2.Environment.compile = _compile_once


def _compile_once(environment, source, *arguments, **options):
    if not isinstance(source, str):
        return _compile(environment, source, *arguments, **options)
    settings = (
        type(environment),
        sorted(environment.extensions),
        environment.trim_blocks,
        bool(environment.autoescape),
    )
    key = hashlib.sha256(repr((source, settings, arguments, options)).encode()).hexdigest()
    file = Path(os.environ[FOLDER], key)
    if file.exists():
        return marshal.loads(file.read_bytes())
    code = _compile(environment, source, *arguments, **options)
    draft = file.with_suffix(f".{os.getpid()}-{threading.get_ident()}")
    draft.write_bytes(marshal.dumps(code))
    draft.replace(file)
    return code
