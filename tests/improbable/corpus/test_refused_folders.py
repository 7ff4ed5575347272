"""Folders that cannot be read rightly are refused, and only our own files are passed over."""

import os
import shutil

import pytest
from harness import WALKTHROUGH, unavailable, write_files
from reading import as_parquet, as_tar, as_zip, read_skipping

from improbable.corpus.listing import list_corpus
from improbable.errors import UnskippableError

ROWS = as_parquet([{"id": "1", "title": "", "author": "", "text": "a deleted row"}])
LOGS = {
    "Delta": "_delta_log/00000000000000000000.json",
    "Hudi": ".hoodie/hoodie.properties",
    "Iceberg": "metadata/00001-5f2c.metadata.json",
}


def table(kind):
    return {f"sales/{LOGS[kind]}": b"{}", "sales/data/year=2026/part-0.parquet": ROWS, "sales-notes.parquet": ROWS}


@pytest.mark.parametrize("kind", LOGS)
@pytest.mark.parametrize("location", ["", "/sales", "/**/*.parquet", "/sales/data/year=2026/part-0.parquet"])
def test_a_table_is_refused_however_it_is_reached(tmp_path, kind, location):
    corpus = list_corpus(f"{write_files(tmp_path, table(kind))}{location}", str(tmp_path / "output"))
    ((folder, cause),) = corpus.refused.items()
    assert folder.endswith("sales/") and f"{kind} table" in cause and "export its current rows" in cause
    assert {file.name for file in corpus.files} <= {"sales-notes.parquet"}


def test_a_folder_that_is_merely_called_metadata_is_read(tmp_path):
    write_files(tmp_path, {"metadata/books.metadata.json": "{}", "a.parquet": ROWS})
    assert len(list_corpus(str(tmp_path), str(tmp_path / "output")).files) == 2


@pytest.mark.parametrize("kind", LOGS)
@pytest.mark.parametrize(("name", "pack", "step"), [("a.zip", as_zip, 1), ("a.zip", as_zip, -1), ("a.tar", as_tar, 1)])
def test_a_table_in_an_archive_is_refused(kind, name, pack, step):
    rows, (error,) = read_skipping({name: pack(dict(list(table(kind).items())[::step]))})
    assert len(rows) == 1
    assert str(error).startswith(f"{name}/sales/: ") and f"{kind} table" in str(error)


def test_a_table_whose_rows_a_tar_has_given_already_cannot_be_skipped():
    with pytest.raises(UnskippableError, match="Delta table"):
        read_skipping({"a.tar": as_tar(dict(reversed(table("Delta").items())))})


def test_a_table_fails_the_run_unless_it_is_skipped(project):
    project.write(table("Delta"))
    assert "sales/: it is a Delta table" in project.run("DocumentCount", status=1).stderr
    told = project.run("DocumentCount", "--skip-unreadable").stdout
    assert "1 document from" in told and "Skipped sales/" in told


@pytest.mark.parametrize("location", ["corpus", "corpus/**/*.txt"])
def test_a_closed_folder_obeys_skip_unreadable_and_is_read_once_open(project, location):
    closed = project.write(WALKTHROUGH | {"shelf/closed/d3.txt": "words"}).corpus / "shelf/closed"
    closed.chmod(0)
    project.corpus = location
    if os.getuid() == 0:
        if not shutil.which("setpriv"):
            unavailable("closing a folder to root needs setpriv")
        command = project.command
        project.command = lambda *words: ["setpriv", "--bounding-set=-all", "--inh-caps=-all", *command(*words)]
    assert "shelf/closed/: this folder cannot be listed" in project.run("DocumentCount", status=1).stderr
    told = project.run("DocumentCount", "--skip-unreadable").stdout
    assert "2 documents" in told and "Skipped shelf/closed/" in told
    closed.chmod(0o755)
    told = project.run("DocumentCount", "--skip-unreadable").stdout
    assert "3 documents" in told and "Skipped" not in told


def test_only_our_own_files_are_passed_over_in_a_former_output_folder(project):
    project.write(WALKTHROUGH).output = "docs"
    project.run("Everything")
    docs = project.folder / "docs"
    theirs = ["guide.txt", "key_phrases.tsv", "report/annual.txt", "report/data-0123456789abcdef/notes.js"]
    write_files(docs, dict.fromkeys(theirs, "mine"))
    (docs / "key_phrases.receipt.json").unlink()
    for _ in range(2):
        for location in (docs, docs / "**/*"):
            assert [file.name for file in list_corpus(str(location), str(project.folder / "other")).files] == theirs
        shutil.rmtree(docs / ".improbable", ignore_errors=True)
