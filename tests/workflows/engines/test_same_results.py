"""After `Everything` on a real cluster, each stage and each command gives what the embedded engine's does."""

import json
import subprocess
from dataclasses import replace

import pyarrow.parquet
import pytest
from both_engines import AWKWARD_IDS, WORDS
from harness import Project, on_terminal

from improbable.storage.schemas import STAGES

COMMANDS = [
    ("show", "bees"),
    ("show", "empty"),
    ("show", "77é"),
    ("show", AWKWARD_IDS[0]),
    ("search", "zebra", "qqqq", *WORDS[::100]),
    ("search", "honey"),
    ("search", "+bees", "hives", "-qqqq", "prop*", '"energie solaire"', "--top", "0"),
    ("concordance", "of the", "--sort", "right"),
    ("concordance", "zebra"),
    ("trend", "the", "--group-by", "language"),
    ("trend", "zebra", "--group-by", "folder"),
    ("explain", "bees", "honey"),
    ("show", "--group", "bees"),
    ("explain", "--group", "bees", "honey"),
    ("explain", "soleil", "énergie solaire"),
    ("explain", AWKWARD_IDS[2], "quota talks in"),
]


def hadoop_fs(project, *words):
    return subprocess.run(["hadoop", "fs", *words], env=project.env, check=True, capture_output=True).stdout


@pytest.fixture(scope="module")
def fetched(hadoop_run, tmp_path_factory):
    """A local copy of the output folder on HDFS."""
    hadoop_fs(hadoop_run.hadoop, "-get", hadoop_run.hadoop.output, folder := tmp_path_factory.mktemp("copy") / "output")
    return folder


@pytest.mark.parametrize("stage", [*STAGES, "telling_terms"])
def test_a_stage_has_the_same_rows(hadoop_run, stage):
    ours, theirs = (
        sorted(each.improbable("cat", stage, "--format", "jsonl").stdout.split("\n")) for each in hadoop_run
    )
    assert ours == theirs
    assert len(ours) > 1


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: ascii(command[:2]))
def test_a_command_shows_the_same(hadoop_run, command):
    assert on_terminal(hadoop_run.hadoop, *command) == on_terminal(hadoop_run.embedded, *command) != ""


def test_an_export_is_the_same(hadoop_run):
    for each in hadoop_run:
        each.improbable("export", "key_phrases", "exported.parquet")
    ours, theirs = (pyarrow.parquet.read_table(each.folder / "exported.parquet").to_pylist() for each in hadoop_run)
    assert ours == theirs != []


def test_awkward_ids_come_out_as_they_went_in(hadoop_run):
    assert {row["doc"] for row in hadoop_run.hadoop.rows("tf_idf") if row["term"] == "zebra"} == set(AWKWARD_IDS)


def test_a_near_miss_is_suggested(hadoop_run):
    assert "Did you mean 'bees'" in hadoop_run.hadoop.improbable("show", "beez", status=3).stderr


def test_status_names_the_engine_and_nothing_stale(hadoop_run):
    told = hadoop_run.hadoop.improbable("status").stdout
    assert "by the hadoop engine" in told
    assert "stale" not in told


def test_the_report_is_the_same(hadoop_run, fetched):
    (ours,), (theirs,) = fetched.glob("report/data-*"), hadoop_run.embedded.folder.glob("output/report/data-*")
    assert ours.name in (fetched / "report" / "index.html").read_text()
    for name in {path.name for path in theirs.glob("*.js")} - {"corpus.js"}:
        assert (ours / name).read_bytes() == (theirs / name).read_bytes()


def test_only_listed_arrow_parts_are_left_and_they_open_when_copied_off_hdfs(hadoop_run, fetched):
    working = fetched / ".improbable"
    receipts = [json.loads(path.read_text()) for path in working.glob("receipts/*.json")]
    parts = {part for receipt in receipts for part in receipt["parts"]}
    stored = {str(path.relative_to(working)) for path in working.glob("data/**/*") if path.is_file()}
    assert stored == parts | {path for receipt in receipts for path in receipt["attachments"]}
    assert all((working / part).read_bytes().startswith(b"ARROW1") for part in parts)
    copy = Project(fetched.parent)
    assert copy.table("trigrams") == hadoop_run.embedded.table("trigrams")


def test_a_run_with_nothing_to_do_starts_no_jvm(hadoop_run):
    project = hadoop_run.hadoop
    without_hadoop = replace(project, env=project.env | {"PATH": "", "HADOOP_HOME": str(project.folder)})
    assert "No file had to be read" in without_hadoop.run("Everything").stdout
    elsewhere = replace(without_hadoop, output=f"{project.output}-elsewhere")
    assert "no `hadoop` command" in elsewhere.run("PrepareFiles", status=1).stderr
