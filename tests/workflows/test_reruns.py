"""A rerun is never stale, redoes only what it must, and leaves no litter."""

import json
import os
import random
import shutil
import subprocess
import sys

import pytest
import reference
from harness import WALKTHROUGH

RECEIPTS = "output/.improbable/receipts"


def rebuilt_by(project, task, *options):
    """The stages that a run computed."""

    def receipts():
        return {path.read_text() for path in (project.folder / RECEIPTS).glob("*")}

    before = receipts()
    project.run(task, *options)
    return {json.loads(text)["stage"] for text in receipts() - before}


def assert_current(project):
    texts = {path.stem: path.read_text() for path in project.corpus.iterdir()}
    reference.assert_same_rows(project.table("tf_idf"), reference.tf_idf(texts))


def edit_keeping_size_and_date(corpus):
    before = (corpus / "d1.txt").stat()
    (corpus / "d1.txt").write_text(WALKTHROUGH["d1.txt"].replace("a", "z"))
    os.utime(corpus / "d1.txt", ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    ("change", "files_read"),
    [
        (lambda corpus: (corpus / "d3.txt").write_text("x y z"), "1 of the files"),
        (lambda corpus: (corpus / "d2.txt").unlink(), "No file"),
        (lambda corpus: (corpus / "d2.txt").rename(corpus / "d9.txt"), "1 of the files"),
        (edit_keeping_size_and_date, "1 of the files"),
    ],
)
def test_a_change_to_the_corpus_is_seen_and_only_it_is_read(project, change, files_read):
    project.write(WALKTHROUGH).run("TfIdf")
    change(project.corpus)
    assert "to redo   PrepareFiles, DocumentCount, TfIdf" in project.improbable("status").stdout
    assert f"{files_read} had to be read" in project.run("TfIdf").stdout
    assert_current(project)
    assert "up to date" in project.improbable("status").stdout


def test_a_setting_recomputes_what_depends_on_it_and_nothing_else(project):
    project.write(WALKTHROUGH | {"../stop.txt": "a"}).run("Everything")
    assert rebuilt_by(project, "Everything") == set()
    assert rebuilt_by(project, "Everything", "--term-table-size", 1, "--shard-size", 5, "--workers", 2) == set()
    assert rebuilt_by(project, "TfIdf", "--stop-words", "stop.txt") == {"tf_idf"}
    project.write({"../stop.txt": "b"})
    assert "stop words" in project.improbable("status").stdout
    assert rebuilt_by(project, "TfIdf", "--stop-words", "stop.txt") == {"tf_idf"}
    assert {row["term"] for row in project.rows("tf_idf")} == set("acdef")
    assert rebuilt_by(project, "LeastFrequentTrigrams", "--top", 1) == {
        "trigrams",
        "exploded_trigrams",
        "trigram_mle_frequencies",
        "trigram_frequency_sum",
        "least_frequent_trigrams",
    }
    assert "prepare_files" in rebuilt_by(project, "TfIdf", "--span", "paragraph")
    assert rebuilt_by(project, "TfIdf", "--span", "paragraph", "--force") == {
        "prepare_files",
        "document_count",
        "tf_idf",
    }


def test_cat_shows_the_latest_run_that_needed_a_stage(project):
    project.write(WALKTHROUGH).run("LeastFrequentTrigrams", "--top", 1)
    pruned = project.table("trigrams")
    project.run("Trigrams")
    assert len(pruned) < len(project.rows("trigrams")) == 12
    project.run("LeastFrequentTrigrams", "--top", 1)
    assert project.table("trigrams") == pruned


@pytest.mark.trial
def test_nightly_runs_leave_the_folder_small(project):
    sizes = []
    for night in range(22):
        project.write({f"{night}.txt": f"night {night} of many"}).run("TfIdf", "--quiet")
        sizes.append(sum(1 for _ in (project.folder / "output").rglob("*")))
    assert_current(project)
    assert max(sizes[11:]) <= max(sizes[:11])


def test_trigrams_equal_the_reference_after_each_of_a_series_of_changes(project):
    chance, texts = random.Random(8), {}
    for night, change in enumerate(["add", "add", "add", "edit", "add", "remove", "add", "add"]):
        doc = f"d{night}" if change == "add" else chance.choice(sorted(texts))
        if change == "remove":
            del texts[doc]
            (project.corpus / f"{doc}.txt").unlink()
        else:
            texts[doc] = " ".join(chance.choices("abcdefghij", k=30))
            project.write({f"{doc}.txt": texts[doc]})
        project.run("LeastFrequentTrigrams", "--top", 2)
        reference.assert_same_rows(
            project.table("least_frequent_trigrams"), reference.least_frequent_trigrams(texts, 2)
        )


def test_the_receipt_describes_the_result(project):
    project.write(WALKTHROUGH).run("LeastFrequentTrigrams", "--top", 1)
    receipt = project.receipt("least_frequent_trigrams")
    assert (receipt["format"], receipt["corpus"], receipt["settings"]["top"]) == (2, str(project.corpus), 1)
    assert receipt["counts"] == {"files": 2, "bytes": 42, "documents": 2, "rows": 2}
    assert len(receipt["seconds"]) == 8


def test_a_copied_output_folder_still_reads_and_needs_no_recomputing(project):
    project.write(WALKTHROUGH).run("TfIdf")
    shutil.copytree(project.folder / "output", project.folder / "copy", copy_function=shutil.copy)
    shutil.rmtree(project.folder / "output")
    project.output = "copy"
    assert project.rows("document_count") == [{"documents": 2}]
    assert "No file had to be read" in project.run("TfIdf").stdout


def test_other_peoples_files_are_left_alone(project):
    theirs = {"notes.txt": "mine", "tf_idf.tsv": "mine", ".improbable/data/keep.txt": "mine"}
    project.write(WALKTHROUGH | {f"../output/{name}": text for name, text in theirs.items()})
    assert "was not written by Improbable" in project.run("TfIdf", status=1).stderr
    project.run("LeastFrequentTrigrams", "--force")
    assert {name: (project.folder / "output" / name).read_text() for name in theirs} == theirs


def test_inside_someone_elses_graph(project):
    (project.folder / "theirs.py").write_text(
        "import luigi, workflows\n"
        "class Logged(workflows.TfIdf):\n"
        "    pass\n"
        "class Nightly(luigi.WrapperTask):\n"
        "    def requires(self):\n"
        "        return Logged(corpus='corpus', tf='log')\n"
    )
    command = [sys.executable, "-m", "luigi", "--module", "theirs", "Nightly", "--local-scheduler"]
    for night in (1, 2):
        project.write({f"{night}.txt": "some words"})
        subprocess.run(command, cwd=project.folder, check=True)
        assert project.rows("document_count") == [{"documents": night}]
    assert len(list((project.folder / RECEIPTS).iterdir())) == 3
    shutil.rmtree(project.corpus)
    failed = subprocess.run(command, cwd=project.folder, capture_output=True, text=True)
    # The log is Luigi's own, as the command is not ours.
    assert (failed.returncode, failed.stderr.count("\nimprobable: ")) == (3, 1)
    assert "Traceback" not in failed.stderr


def test_a_tasks_own_settings_hold_under_everything(project):
    config = "[improbable]\ntop = 2\ndoc_per_line = true\n[TfIdf]\nidf = smooth\n"
    project.write(WALKTHROUGH | {"../luigi.cfg": config})
    project.run("Everything", "--KeyPhrases-top", 1, "--doc-per-line", "false")
    settings = [project.receipt(stage)["settings"] for stage in ("least_frequent_trigrams", "key_phrases", "tf_idf")]
    assert [each["top"] for each in settings] == [2, 1, 0]
    assert settings[2]["idf"] == "smooth"
    assert project.improbable("status").stdout.count("up to date") == 7
    assert rebuilt_by(project, "TfIdf", "--doc-per-line=false") == set()


def test_a_path_is_ours_only_while_our_receipt_lies_beside_it(project):
    project.write(WALKTHROUGH).run("TfIdf")
    (project.folder / "output/tf_idf.receipt.json").unlink()
    project.write({"../output/tf_idf.tsv": "mine"}).run("TfIdf", status=1)
    assert (project.folder / "output/tf_idf.tsv").read_text() == "mine"
