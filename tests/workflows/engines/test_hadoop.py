"""What only the Hadoop engine does, on a real cluster."""

import json
import random
import re
import signal
import subprocess
import sys
import time
import zlib
from pathlib import Path
from urllib.request import urlopen

import pytest
import reference
from harness import (
    BIN,
    WALKTHROUGH,
    WALKTHROUGH_COUNTS,
    WALKTHROUGH_TEXTS,
    Project,
    free_port,
    hdfs_folder,
    wait_for,
    write_avro,
)


@pytest.fixture
def project(cluster, tmp_path):
    return Project(tmp_path, hdfs_folder(), dict(cluster)).write(WALKTHROUGH)


def hadoop(project, *command):
    return subprocess.run(list(map(str, command)), env=project.env, check=True, capture_output=True, text=True).stdout


def applications(project, states=""):
    site = Path(project.env["HADOOP_CONF_DIR"], "yarn-site.xml").read_text()
    address = re.search(r"resourcemanager\.webapp\.address</name>\s*<value>([^<]+)", site)[1]
    with urlopen(f"http://{address}/ws/v1/cluster/apps?states={states}") as reply:
        return (json.load(reply)["apps"] or {}).get("app", [])


def counts_of(project, stage):
    receipts = hadoop(project, "hadoop", "fs", "-cat", f"{project.output}/.improbable/receipts/{stage}-*")
    return json.loads(receipts)["counts"]


def python_that(project, first_does):
    """An interpreter for the tasks that runs a line of shell first."""
    script = project.folder / "python"
    script.write_text(f'#!/bin/sh\n{first_does}\nexec {sys.executable} "$@"\n')
    script.chmod(0o755)
    return script


def test_many_small_files_are_packed_into_one_task(project):
    project.write({f"more/{number}.txt": f"word{number}" for number in range(10_000)})
    project.run("DocumentCount")
    assert project.rows("document_count") == [{"documents": 10_002}]
    assert counts_of(project, "document_count")["mappers"] == 1


def test_a_corpus_on_hdfs_with_a_large_avro_file_is_split_among_mappers(project):
    texts = {f"d{number}": f"w{number % 7} w{number % 11} and w{number}" for number in range(3000)}
    texts['"quoted'] = "and"
    write_avro(project.folder / "big" / "a folder" / "news.avro", texts, sync_interval=2000)
    (project.folder / "big" / "_SUCCESS").touch()
    hadoop(project, "hadoop", "fs", "-mkdir", "-p", project.output)
    hadoop(project, "hadoop", "fs", "-put", project.folder / "big", f"{project.output}-corpus")
    project.corpus = f"{project.output}-corpus/*"
    project.run("TfIdf", "--shard-size", 30_000, "--reducers", 2)

    reference.assert_same_rows(project.table("tf_idf"), reference.tf_idf(texts))
    assert counts_of(project, "tf_idf")["mappers"] > 1
    assert (
        hadoop(project, "hadoop", "fs", "-ls", f"{project.output}/.improbable/data/prepare_files-*").count("part-") > 1
    )
    embedded = Project(project.folder / "embedded", env=project.env, corpus=project.corpus)
    embedded.run("TfIdf", "--shard-size", 30_000)
    assert embedded.table("tf_idf") == project.table("tf_idf")

    # A result of more than a shard is published by mappers, in pieces.
    assert "Improbable PublishedPieces" in [each["name"] for each in applications(project)]
    receipt = json.loads(hadoop(project, "hadoop", "fs", "-cat", f"{project.output}/tf_idf.receipt.json"))
    published = hadoop(project, "hadoop", "fs", "-cat", f"{project.output}/tf_idf.tsv")
    assert receipt["crc32"] == zlib.crc32(published.encode())
    assert receipt["preview"] == embedded.receipt("tf_idf")["preview"]
    assert sorted(published.split("\n")) == sorted((embedded.folder / "output/tf_idf.tsv").read_text().split("\n"))


def test_nodes_with_a_bare_python_run_from_the_archive(project):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.folder / "bare"], check=True)
    bare = ("--python-bin", project.folder / "bare/bin/python")
    told = project.run("PrepareFiles", *bare, status=1).stderr
    assert "ModuleNotFoundError" in told
    assert "--environment-archive" in told

    subprocess.run([BIN / "improbable", "pack", "libraries.tar.gz"], cwd=project.folder, check=True)
    project.run("TermFrequencies", *bare, "--environment-archive", "libraries.tar.gz")
    assert dict(project.table("term_frequencies")) == WALKTHROUGH_COUNTS


def test_a_tasks_traceback_reaches_the_user_and_a_failed_attempts_parts_count_for_nothing(project):
    project.run("PrepareFiles")
    told = project.run("TotalNumTerms", "--python-bin", python_that(project, "exec <<END\nd1\nEND"), status=1).stderr
    assert "Traceback (most recent call last)" in told
    assert "jobs/base/task_io.py" in told

    # The first reducer writes its parts and names them, and is then killed.
    stalled = project.folder / "stalled"
    stall_once = (
        f'mkdir {stalled} && {sys.executable} "$@" && echo $mapreduce_task_attempt_id >{stalled}/id && sleep 90'
    )
    python = python_that(project, f'case "$*" in *--reducer*) {stall_once};; esac')
    run = project.start("TermFrequencies", "--python-bin", python, "--reducers", 2)
    attempt = wait_for(lambda: (stalled / "id").exists() and (stalled / "id").read_text().strip(), 120)
    hadoop(project, "mapred", "job", "-fail-task", attempt)
    assert run.wait(80) == 0
    assert project.table("term_frequencies") == sorted(WALKTHROUGH_COUNTS.items())
    assert counts_of(project, "term_frequencies")["reducers"] == 3
    assert hadoop(project, "hadoop", "fs", "-ls", f"{project.output}/.improbable/data/term_*").count(".arrow") == 2


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_stopping_the_driver_stops_its_job(project, how):
    started = project.folder / "started"
    run = project.start("PrepareFiles", "--python-bin", python_that(project, f"touch {started}; sleep 120"))
    wait_for(started.exists, 120)
    (application,) = applications(project, "RUNNING")
    assert "Another run" in project.run("PrepareFiles", status=5).stderr
    run.send_signal(how)
    assert run.wait(60) == (-how if how == signal.SIGKILL else 130)
    if how == signal.SIGKILL:
        project.run("PrepareFiles")
    assert application["id"] in [each["id"] for each in applications(project, "KILLED")]


def test_kills_at_seeded_random_moments_and_then_a_full_hdfs(project):
    chance, started = random.Random(4), time.monotonic()
    project.run("TfIdf")
    seconds = time.monotonic() - started
    texts = dict(WALKTHROUGH_TEXTS)
    for attempt in range(3):
        old = project.table("tf_idf")
        texts[f"new{attempt}"] = f"a word{attempt}"
        run = project.write({f"new{attempt}.txt": texts[f"new{attempt}"]}).start("TfIdf")
        time.sleep(chance.uniform(attempt, attempt + 1) / 3 * seconds)
        run.kill()
        run.wait()
        left = project.table("tf_idf")
        project.run("TfIdf")
        reference.assert_same_rows(new := project.table("tf_idf"), reference.tf_idf(texts))
        assert left in (old, new)

    good = project.table("tf_idf")
    hadoop(project, "hdfs", "dfsadmin", "-setSpaceQuota", 1, project.output)
    told = project.write({"d3.txt": "z"}).run("TfIdf", status=1, timeout=120).stderr
    assert "quota" in told.lower()
    assert "Traceback" not in told
    assert project.table("tf_idf") == good
    hadoop(project, "hdfs", "dfsadmin", "-clrSpaceQuota", project.output)
    project.run("TfIdf")
    assert ("z", "d3") in [row[:2] for row in project.table("tf_idf")]


@pytest.mark.parametrize(("daemon", "setting"), [("HDFS", "fs.defaultFS"), ("YARN", "yarn.resourcemanager.address")])
def test_a_cluster_that_is_down_is_reported_at_once(project, daemon, setting):
    conf = project.folder / "conf"
    conf.mkdir()
    for file in Path(project.env["HADOOP_CONF_DIR"]).iterdir():
        text = re.sub(rf"({setting}</name>\s*<value>[^<]+:)\d+", rf"\g<1>{free_port()}", file.read_text())
        # Without our cluster's impatience, a client waits for a quarter of an hour.
        (conf / file.name).write_text(re.sub(r"<name>(yarn.resourcemanager|ipc.client).connect", "<name>unused", text))
    project.env["HADOOP_CONF_DIR"] = str(conf)
    assert f"{daemon} does not answer" in project.run("PrepareFiles", status=1, timeout=60).stderr
    assert not (project.folder / "output").exists()
