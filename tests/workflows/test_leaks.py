"""What is written is no more open than what was read, and a deleted document leaves nothing behind."""

import os
import shutil
import signal
import stat
import subprocess

import pytest
from harness import WALKTHROUGH, Project, hdfs_folder, paused_while_reading, write_files

from improbable.corpus.listing import list_corpus
from improbable.storage.permissions import EVERYONE, OWNER, Audience

as_root = pytest.mark.skipif(os.getuid() != 0, reason="giving a file to any group needs root")
STAFF, VISITORS = 4001, 4002


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, EVERYONE),
        ({"above/corpus/sub/b.txt": (0o600, -1)}, OWNER),
        ({"above/corpus/sub/b.txt": (0o604, -1)}, OWNER),
        ({"above/corpus/sub": (0o700, -1)}, OWNER),
        ({"above": (0o700, -1)}, OWNER),
        ({"above": (0o711, -1)}, EVERYONE),
        ({"vault": (0o700, -1)}, OWNER),
        pytest.param({"above": (0o750, STAFF), "vault/c.txt": (0o640, STAFF)}, Audience(group=STAFF), marks=as_root),
        pytest.param({"above": (0o750, STAFF), "vault/c.txt": (0o640, VISITORS)}, OWNER, marks=as_root),
    ],
)
@pytest.mark.parametrize("location", ["above/corpus", "above/corpus/**/*.txt"])
def test_who_may_read_a_corpus(tmp_path, location, changes, expected):
    write_files(tmp_path, dict.fromkeys(["above/corpus/a.txt", "above/corpus/sub/b.txt", "vault/c.txt"], "text"))
    (tmp_path / "above/corpus/c.txt").symlink_to(tmp_path / "vault/c.txt")
    for name, (bits, group) in changes.items():
        os.chown(tmp_path / name, -1, group)
        (tmp_path / name).chmod(bits)
    assert list_corpus(str(tmp_path / location), str(tmp_path / "output")).audience == expected


def test_one_private_file_closes_all_that_is_written_before_it_is_read(project):
    project.write(WALKTHROUGH | {"../output/report/mine.txt": "mine"}).run("Everything")
    output = project.folder / "output"
    assert mode(output / "tf_idf.tsv") == 0o644
    project.write({"secret.txt": "a secret plan"})
    (project.corpus / "secret.txt").chmod(0o600)
    run = paused_while_reading(project, "Everything")
    closed = mode(output / ".improbable")
    os.killpg(run.pid, signal.SIGCONT)
    assert (closed, run.wait()) == (0o700, 0)
    assert {path.name for path in output.rglob("*") if mode(path) & 0o077} == {"report", "mine.txt"}
    project.improbable("export", "term_frequencies", "exports/terms.parquet")
    project.improbable("export", "tf_idf", "exports", "--format", "scipy")
    assert {mode(path) for path in (project.folder / "exports").iterdir()} == {0o600}


@as_root
def test_a_groups_corpus_gives_that_group_the_results_even_with_nothing_to_redo(project):
    project.write(WALKTHROUGH).run("TfIdf")
    os.chown(project.corpus, -1, STAFF)
    project.corpus.chmod(0o750)
    project.run("TfIdf")
    written = list((project.folder / "output").rglob("*"))
    assert {(path.stat().st_gid, mode(path)) for path in written} == {(STAFF, 0o640), (STAFF, 0o750)}


def test_a_users_own_narrowing_survives(project):
    project.write(WALKTHROUGH).run("Everything")
    output = project.folder / "output"
    narrowed = {"tf_idf.tsv": 0o600, "tf_idf.receipt.json": 0o640, "report/index.html": 0o600, "report/data-*": 0o700}
    for pattern, bits in narrowed.items():
        next(output.glob(pattern)).chmod(bits)
    project.write({"d3.txt": "x y z"}).run("Everything")
    assert "d3" in (output / "tf_idf.tsv").read_text()
    assert {pattern: mode(next(output.glob(pattern))) for pattern in narrowed} == narrowed
    assert mode(output / "key_phrases.tsv") == 0o644


def holders(project, word):
    return [path for path in (project.folder / "output").rglob("*") if path.is_file() and word in path.read_bytes()]


@pytest.mark.parametrize("task", ["PrepareFiles", "Everything"])
def test_nothing_of_a_deleted_document_remains(project, task):
    project.write(WALKTHROUGH).run("Everything")
    project.write({"zanzibar.txt": "the zanzibar plan of zanzibar"}).run(task)
    assert holders(project, b"zanzibar")
    (project.corpus / "zanzibar.txt").unlink()
    project.run("Everything")
    assert holders(project, b"zanzibar") == []


def test_an_older_report_that_a_kill_left_is_removed(project):
    project.write(WALKTHROUGH).run("Everything")
    (data,) = project.folder.glob("output/report/data-*")
    shutil.copytree(data, data.with_name("data-0123456789abcdef"))
    project.run("Everything")
    assert len(list(project.folder.glob("output/report/data-*"))) == 1


def test_a_private_corpus_on_hadoop(cluster, tmp_path):
    project = Project(tmp_path, hdfs_folder(), cluster).write(WALKTHROUGH)
    (project.corpus / "d1.txt").chmod(0o600)
    project.run("TfIdf")
    listing = subprocess.check_output(["hadoop", "fs", "-ls", "-R", project.output], env=cluster, text=True)
    assert "tf_idf.tsv" in listing
    assert {line[4:10] for line in listing.splitlines()} == {"------"}


def test_a_private_list_of_stop_words_closes_the_receipts_that_hold_it(project):
    project.write(WALKTHROUGH | {"../names.txt": "informant"})
    (project.folder / "names.txt").chmod(0o600)
    project.run("TfIdf", "--stop-words", "names.txt")
    holders = [path for path in (project.folder / "output").rglob("*.json") if "informant" in path.read_text()]
    assert {mode(path) for path in holders} == {0o600}
