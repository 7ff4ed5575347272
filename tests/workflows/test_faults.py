"""Whatever happens to a run, the last good results stand and the next run recovers unaided."""

import os
import random
import resource
import shutil
import signal
import subprocess
import time

import pytest
from harness import WALKTHROUGH, Project, paused_while_reading

RESULTS = ("least_frequent_trigrams", "tf_idf")


def prose(seed, files=6, words=40_000):
    chance = random.Random(seed)
    vocabulary = [f"w{number}" for number in range(5000)]
    return {f"{seed}-{number}.txt": " ".join(chance.choices(vocabulary, k=words)) for number in range(files)}


def published(project, stage):
    return sorted((project.folder / project.output / f"{stage}.tsv").read_text().splitlines())


def cold(project, stage):
    fresh = Project(project.folder / "cold", corpus=project.corpus)
    fresh.run(stage.title().replace("_", ""))
    return published(fresh, stage)


def test_kill_at_seeded_random_moments(project):
    chance = random.Random(4)
    project.write(prose(0))
    started = time.monotonic()
    project.run("Everything")
    seconds = time.monotonic() - started
    for attempt in range(1, 9):
        old = {stage: published(project, stage) for stage in RESULTS}
        project.write(prose(attempt, files=2, words=3000))
        run = project.start("Everything", "--workers", 1 + attempt % 2, "--shard-size", 10_000)
        time.sleep(chance.uniform(0.1, 0.9) * seconds)
        run.kill()
        run.communicate(timeout=30)  # An orphan would keep the pipes open.
        left = {stage: published(project, stage) for stage in RESULTS}
        project.run("Everything")
        for stage in RESULTS:
            assert left[stage] in (old[stage], published(project, stage))
    for stage in RESULTS:
        assert published(project, stage) == cold(project, stage)


def test_a_second_run_is_turned_away_however_it_spells_the_folder(project):
    first = paused_while_reading(project.write(WALKTHROUGH), "TfIdf")
    (project.folder / "alias").symlink_to("output")
    assert "Another run holds" in project.run("Trigrams", "--output-dir", "alias", status=5).stderr
    os.killpg(first.pid, signal.SIGCONT)
    assert first.wait() == 0


_DISK_FAULT = """
import os
def failing(path, *rest, opener=os.open, **options):
    if str(path).endswith("d2.txt"):
        raise OSError(5, "Input/output error")
    return opener(path, *rest, **options)
os.open = failing
"""


@pytest.mark.parametrize("added", [{}, {"d3.txt": "a f x"}])
def test_a_skipped_file_that_one_task_recovers_reaches_the_others(project, added):
    project.write(WALKTHROUGH | {"../fault/sitecustomize.py": _DISK_FAULT})
    faulty = Project(project.folder, env=project.env | {"PYTHONPATH": str(project.folder / "fault")})
    assert "Skipped d2.txt" in faulty.run("LeastFrequentTrigrams", "--skip-unreadable").stdout
    project.run("TfIdf", "--skip-unreadable", "--force")
    project.write(added).run("LeastFrequentTrigrams", "--skip-unreadable")
    assert published(project, "least_frequent_trigrams") == cold(project, "least_frequent_trigrams")


def test_a_file_skipped_for_a_passing_fault_is_tried_again_by_the_next_run(project):
    project.write(WALKTHROUGH | {"../fault/sitecustomize.py": _DISK_FAULT})
    faulty = Project(project.folder, env=project.env | {"PYTHONPATH": str(project.folder / "fault")})
    assert "Skipped d2.txt" in faulty.run("DocumentCount", "--skip-unreadable").stdout
    assert "2 documents from 2 files" in project.run("DocumentCount", "--skip-unreadable").stdout


@pytest.mark.parametrize("workers", [1, 2])
def test_an_interrupt_is_one_line(project, workers):
    run = paused_while_reading(project.write(prose(0)), "TfIdf", "--workers", workers)
    os.killpg(run.pid, signal.SIGTERM)
    os.killpg(run.pid, signal.SIGCONT)
    assert run.communicate()[1] == "improbable: Interrupted. Earlier results stand.\n"
    assert run.returncode == 130


def test_a_corpus_that_is_suddenly_empty(project):
    project.write(WALKTHROUGH).run("TfIdf")
    good = project.table("tf_idf")
    shutil.rmtree(project.corpus)
    project.corpus.mkdir()
    assert "holds no files" in project.run("TfIdf", status=3).stderr
    assert project.table("tf_idf") == good


@pytest.mark.parametrize("lost", ["data/prepare_files-*/part*", "data/*/*", "receipts/*", "data", "."])
def test_deleted_intermediates(project, lost):
    project.write(WALKTHROUGH).run("TfIdf")
    good, working = project.table("tf_idf"), project.folder / "output/.improbable"
    subprocess.run(f"rm -r {working / lost}", shell=True, check=True)
    assert project.table("tf_idf") == good
    project.run("TfIdf")
    assert len(project.rows("prepare_files")) == 4
    project.write({"d3.txt": "a b x"}).run("TfIdf")
    assert published(project, "tf_idf") == cold(project, "tf_idf")


def test_a_damaged_result_is_published_again(project):
    project.write(WALKTHROUGH).run("TfIdf")
    good = published(project, "tf_idf")
    (project.folder / "output/tf_idf.tsv").write_text("cut")
    assert "changed or cut" in project.improbable("cat", "tf_idf", status=1).stderr
    project.run("TfIdf")
    assert published(project, "tf_idf") == good


@pytest.fixture
def small_disk(project):
    (folder := project.folder / "output").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", folder], capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root")
    yield folder
    subprocess.run(["umount", folder], check=True)


@pytest.mark.parametrize("free_bytes", [0, 1 << 20, 2 << 20])
def test_a_full_disk(project, small_disk, free_bytes):
    project.write(prose(0)).run("TfIdf")
    good = published(project, "tf_idf")
    (small_disk / "filler").write_bytes(bytes(shutil.disk_usage(small_disk).free - free_bytes))
    told = project.write(prose(1, files=3)).run("TfIdf", status=1).stderr
    assert "space" in told
    assert "Traceback" not in told
    assert published(project, "tf_idf") == good
    (small_disk / "filler").unlink()
    project.run("TfIdf")
    assert published(project, "tf_idf") == cold(project, "tf_idf")


def test_one_line_of_100_mb_is_read_under_a_2_gb_cap(project):
    project.write({"line.txt": (prose(0, files=1)["0-0.txt"] + " ") * 440 + "quite rare words"})
    cap = 2 << 30
    project.run("LeastFrequentTrigrams", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (cap, cap)))
    assert project.rows("least_frequent_trigrams")[0]["trigram"] == "quite rare words"
