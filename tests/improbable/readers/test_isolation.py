"""A library's native code really crashes, hangs or runs away here: a stand-in for the Markdown library does it."""

import sys
import threading

import pytest
from reading import read, read_skipping

from benchmarks.saving import as_zip
from improbable.readers import isolation

FAULTY = """
import ctypes, enum
Options = type("Flags", (), {"__getattr__": lambda self, name: 0})()
class Markdown:
    def __init__(self, options): pass
    def html(self, source):
        if source == "crash": ctypes.string_at(0)
        if source == "hang": ctypes.PyDLL(None).sleep(100)
        if source == "grow": bytes(1 << 33)
        return source
"""


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    monkeypatch.setattr(isolation, "_local", threading.local())
    return tmp_path / "pyromark.py"


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("crash", "crashed"), ("hang", "stopped after 3 seconds"), ("grow", "more memory")],
)
def test_a_fault_in_native_code_costs_that_file(library, monkeypatch, fault, cause):
    library.write_text(FAULTY)
    if fault == "hang":
        monkeypatch.setattr(isolation, "BASE_SECONDS", 3)
    rows, (error,) = read_skipping({"a.zip": as_zip({"a.md": "ebb", "b.md": fault, "c.md": "flood"})})
    assert [row["text"] for row in rows] == ["ebb", "flood"]
    assert error.file == "a.zip/b.md" and cause in error.cause


def test_a_missing_library_is_no_files_fault(library):
    library.write_text("raise ImportError('absent')")
    with pytest.raises(ImportError, match="absent"):
        read_skipping({"a.md": b"ebb"})


def test_a_child_that_died_between_files_costs_none():
    read({"a.md": b"ebb"})
    isolation._local.child.process.kill()
    isolation._local.child.process.wait()
    assert read({"a.md": b"ebb"})[0]["text"] == "ebb"
