"""Options that would be ignored, or would quietly mean something else."""

import sys

import pytest

import improbable
import workflows
from examples import execute
from improbable.cli.main import main
from improbable.errors import OptionError
from improbable.storage.files import absolute


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ("--corpus a --corpus b", "--corpus is given twice, as a and as b"),
        ("--corpus a --TfIdf-corpus b", "--corpus is given twice"),
        ("--workers 1 --workers=2", "--workers is given twice"),
        ("--corpus ''", "--corpus is empty"),
        ("--corpus . --output-dir s3://bucket/x", "--output-dir s3://bucket/x is neither"),
    ],
)
def test_a_task_refuses_in_a_line_and_writes_nothing(tmp_path, options, told):
    done = execute("sh", f"luigi --module workflows TfIdf {options}", tmp_path, status=2)
    assert told in done.stderr and done.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_limits_that_no_term_could_pass(project):
    project.write({f"{number}.txt": "salt marsh" for number in range(4)})
    assert "4 documents" in project.run("TfIdf", "--min-df", "3", "--max-df", "0.5", status=2).stderr
    assert not (project.folder / "output/tf_idf.tsv").exists()
    project.run("TfIdf", "--min-df", "4", "--min-df", "4", "--max-df", "1.0")
    assert len(project.rows("tf_idf")) == 8


@pytest.mark.parametrize("url", ["s3://b/x", "gs://b", "https://example.invalid/x", "hdfs:/x", "hdfs:x", "file://h/x"])
def test_an_unknown_scheme_from_python(url):
    for option in ("corpus", "output_dir", "stop_words", "environment_archive"):
        with pytest.raises(OptionError, match=option.replace("_", "-")):
            workflows.TfIdf(**{option: url})
    with pytest.raises(OptionError):
        improbable.read("tf_idf", url)


def test_paths_that_only_look_like_urls(tmp_path):
    for name in ("./s3://x", "12:30/notes", "notes: May", f"file://{tmp_path}"):
        assert absolute(name).startswith("/")


@pytest.mark.parametrize(
    "command",
    [
        "cat tf_idf --output-dir s3://b/x",
        "status --corpus gs://b",
        "export tf_idf s3://b/x.parquet",
        "export tf_idf hdfs:///x.parquet",
        "pack s3://b/x.tar.gz",
        "cat tf_idf --output-dir a --output-dir b",
        "cat tf_idf --format csv --format tsv",
    ],
)
def test_a_command_refuses(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["improbable", *command.split()])
    monkeypatch.setattr("improbable.cli.main.tune_process", lambda: None)
    with pytest.raises(SystemExit, match="2"):
        main()
    assert not list(tmp_path.iterdir())
