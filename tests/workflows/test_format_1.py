"""An output folder that the first release wrote opens whole, and a run over it gives what a cold run does."""

import json
import os
import shutil
import subprocess
import tarfile
from importlib import import_module

import pyarrow.parquet
import pytest
from harness import ROOT, Project, hdfs_folder

from improbable.cli.main import build_parser
from improbable.storage.disk import Disk

FIXTURES = ROOT / "tests" / "support" / "format_1"
ENGINES = ["embedded", "hadoop"]
RESULTS = ["least_frequent_trigrams", "tf_idf", "key_phrases"]


def printed_then(engine, command):
    """By argument: the columns and the rows."""
    lines = map(json.loads, (FIXTURES / f"{engine}.jsonl").read_text().split("\n")[:-1])
    return {line["argument"]: (line["columns"], line["rows"]) for line in lines if line["command"] == command}


def unpack(engine, folder):
    with tarfile.open(FIXTURES / f"{engine}.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    # A receipt holds its result's date, more finely than an archive does.
    for path in (folder / "output").glob("*.receipt.json"):
        receipt = json.loads(path.read_text())
        name = "report/index.html" if receipt["stage"] == "report" else f"{receipt['stage']}.tsv"
        os.utime(path.parent / name, ns=(receipt["file"]["modified_ns"],) * 2)
    return folder / "output"


def as_if_never_moved(output, corpus):
    """Give the stored shards this copy's stamps, so that a run is tempted to keep them."""
    (manifest,) = output.glob(".improbable/data/prepare_files-*/shards.json")
    (receipt_path,) = output.glob(".improbable/receipts/prepare_files-*.json")
    shards, receipt = json.loads(manifest.read_text()), json.loads(receipt_path.read_text())
    for shard in shards:
        shard["files"] = {name: Disk().stat(str(corpus / name)).stamp for name in shard["files"]}
    receipt["attachments"][str(manifest.relative_to(output / ".improbable"))] = manifest.write_text(json.dumps(shards))
    receipt_path.write_text(json.dumps(receipt))


def cut_to(columns, rows):
    """Later releases may add columns."""
    return [[row[name] for name in columns] for row in rows]


@pytest.fixture
def improbable(capfd):
    def run(output, *words):
        arguments = build_parser().parse_args([*map(str, words), "--output-dir", str(output)])
        capfd.readouterr()
        import_module(f"improbable.cli.commands.{arguments.command}").run(arguments)
        printed = capfd.readouterr().out
        return list(map(json.loads, printed.split("\n")[:-1])) if "jsonl" in words else printed

    return run


@pytest.fixture(params=ENGINES)
def engine(request):
    return request.param


@pytest.fixture
def output(engine, tmp_path):
    return unpack(engine, tmp_path)


@pytest.fixture(scope="module")
def cold(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("cold"))
    shutil.copytree(FIXTURES / "texts", project.corpus)
    project.write({"late.txt": "The pilots bought smoked herring at the fish market.\n"}).run("Everything")
    return project


def test_cat_prints_every_stage_as_it_did(improbable, engine, output):
    for stage, (columns, rows) in printed_then(engine, "cat").items():
        assert cut_to(columns, improbable(output, "cat", stage, "--format", "jsonl")) == rows, stage


def test_export_writes_every_stage(improbable, engine, output, tmp_path):
    from scipy.sparse import load_npz

    printed = printed_then(engine, "cat")
    for stage, (columns, rows) in printed.items():
        improbable(output, "export", stage, tmp_path / stage)
        exported = cut_to(columns, pyarrow.parquet.read_table(tmp_path / stage).to_pylist())
        assert exported == [pytest.approx(row) for row in rows], stage
    improbable(output, "export", "tf_idf", tmp_path / "matrix", "--format", "scipy")
    matrix = load_npz(tmp_path / "matrix" / "tf_idf.npz")
    assert (matrix.shape[0], matrix.sum()) == (10, pytest.approx(sum(row[-1] for row in printed["tf_idf"][1])))


def test_status_describes_each_result(improbable, engine, output):
    told = improbable(output, "status", "--corpus", FIXTURES / "texts")
    assert all(f"{stage}: published" in told for stage in [*RESULTS, "report"])
    assert told.count(f"by the {engine} engine") == told.count("10 documents from 5 files") == 4
    assert told.count("stale: ") == 4


def test_show_has_the_same_phrases_and_passages(improbable, engine, output):
    for doc, (columns, rows) in printed_then(engine, "show").items():
        then = [dict(zip(columns, row, strict=True)) for row in rows]
        now = improbable(output, "show", doc, "--format", "jsonl")
        assert {row["section"] for row in now} >= {*RESULTS, "similar"}
        for section in ("key_phrases", "least_frequent_trigrams"):
            first_then, first_now = (next(row for row in each if row["section"] == section) for each in (then, now))
            assert first_now["phrase"] == first_then["phrase"]
            assert first_now["score"] == pytest.approx(first_then["score"])
            assert first_now["phrase"].split()[0].lower() in first_now["passage"].lower()


def test_search_finds_the_same_documents(improbable, engine, output):
    for query, (_, rows) in printed_then(engine, "search").items():
        found = [row["doc"] for row in improbable(output, "search", *query.split(), "--format", "jsonl")]
        assert (found[0], sorted(found)) == (rows[0][0], sorted(doc for doc, _ in rows))


def test_a_run_over_it_gives_what_a_cold_run_does(improbable, output, cold, tmp_path):
    as_if_never_moved(output, cold.corpus)
    Project(tmp_path, corpus=cold.corpus).run("Everything")
    stages = [path.stem for path in (cold.folder / "output").glob("*.tsv")]
    assert set(stages) >= set(RESULTS)
    for stage in [*stages, "prepare_files", "term_frequencies"]:
        warm_rows, cold_rows = (
            sorted(improbable(each, "cat", stage).split("\n")) for each in (output, cold.folder / "output")
        )
        assert warm_rows == cold_rows, stage
    assert len(list(output.glob("report/data-*"))) == 1
    assert "stale" not in improbable(output, "status")


def test_on_hdfs_it_opens_and_is_run_over(cluster, cold, tmp_path):
    project = Project(tmp_path, hdfs_folder(), cluster, corpus=cold.corpus)
    as_if_never_moved(output := unpack("hadoop", tmp_path), cold.corpus)
    for arguments in (["-mkdir", "-p", "/tests"], ["-put", output, project.output]):
        subprocess.run(["hadoop", "fs", *arguments], env=cluster, check=True)
    for stage in RESULTS:
        columns, rows = printed_then("hadoop", "cat")[stage]
        assert cut_to(columns, project.rows(stage)) == rows
    assert "harbour master" in project.improbable("show", "harbour").stdout.lower()
    project.run("LeastFrequentTrigrams")
    expected = cold.table("least_frequent_trigrams")
    assert project.table("least_frequent_trigrams") == [pytest.approx(row) for row in expected]
