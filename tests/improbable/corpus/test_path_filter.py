"""--include and --exclude choose the same files in a folder as in an archive of it."""

import gzip

import pytest
from harness import write_files
from reading import as_tar, as_zip, read

from improbable.corpus.listing import list_corpus
from improbable.readers.path_filter import PathFilter

FILES = {
    "a.txt": b"words",
    "B.TXT.gz": gzip.compress(b"words"),
    "c,1.log": b"words",
    "drafts/d.txt": b"words",
    "news/drafts/e.log": b"words",
    "news/f.txt": b"words",
}


@pytest.mark.parametrize(
    ("include", "exclude", "expected"),
    [
        ("*.txt", "", "aBdf"),
        ("*.log, a.*", "", "ace"),
        ("", "drafts", "aBcf"),
        ("", "/drafts/", "aBcef"),
        ("", "raft*,b.*.gz", "acdef"),
        ("news", "*.log", "f"),
        ("news/*.*", "", "f"),
        ("./news/**/*.???", "", "ef"),
        ("c[,]*,[!a-e].txt", "", "cf"),
    ],
)
def test_the_files_chosen(tmp_path, include, exclude, expected):
    corpus = list_corpus(str(write_files(tmp_path, FILES)), str(tmp_path / "output"), PathFilter(include, exclude))
    chosen = [[file.name for file in corpus.files]]
    for name, data in {"all.zip": as_zip(FILES), "all.tar.gz": gzip.compress(as_tar(FILES))}.items():
        chosen.append([row["doc"] for row in read({name: data}, include=include, exclude=exclude)])
    assert [sorted(name.rpartition("/")[2][0] for name in names) for names in chosen] == [sorted(expected)] * 3


def test_an_archive_is_chosen_whole_by_its_own_name():
    assert len(read({"all.zip": as_zip(FILES)}, include="*.zip", exclude="all.zip/news")) == 4


def test_an_excluded_table_is_not_refused(tmp_path):
    files = {"t/_delta_log/0.json": b"{}", "t/part-0.parquet": b"", "a.txt": b"words"}
    assert not list_corpus(str(write_files(tmp_path, files)), str(tmp_path / "output"), PathFilter("", "t")).refused
    assert len(read({"all.zip": as_zip(files)}, exclude="t")) == 1


def test_a_run_ignores_what_is_left_out(project):
    project.write({"a.txt": "one", "bad.gz": "not packed", "in.zip": as_zip({"b.txt": b"two", "bad.gz": b"no"})})
    assert "2 documents from 2 files" in project.run("TfIdf", "--include", "*.txt").stdout
    project.write({"more.gz": "not packed"})
    assert "up to date" in project.improbable("status").stdout
    assert "leave no file" in project.run("TfIdf", "--exclude", "*", status=3).stderr
    assert "braces" in project.run("TfIdf", "--include", "*.{txt,md}", status=2).stderr
