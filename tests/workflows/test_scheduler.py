"""Against a real luigid, and its page in a real browser."""

import json
import os
import pty
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager
from urllib.parse import quote
from urllib.request import urlopen

import psutil
import pytest
from harness import BIN, ROOT, WALKTHROUGH, free_port, hdfs_folder, read_terminal, unavailable, wait_for

GRAPH = [
    "PrepareFiles",
    "TermFrequencies",
    "TotalNumTerms",
    "Trigrams",
    "ExplodedTrigrams",
    "TrigramMleFrequencies",
    "TrigramFrequencySum",
    "LeastFrequentTrigrams",
]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def luigid(folder, port):
    command = [BIN / "improbable", "scheduler", "--port", str(port), "--state-dir", folder / "state"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_for(lambda: listens(port))
            assert {each.laddr.ip for each in psutil.Process(server.pid).net_connections()} == {"127.0.0.1"}
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


@pytest.fixture
def scheduler(project):
    port = free_port()
    project.write(WALKTHROUGH).options = ("--scheduler-port", port)
    with luigid(project.folder, port) as url:
        yield url


def tasks(url, status):
    with urlopen(f"{url}/api/task_list?data={quote(json.dumps({'status': status, 'upstream_status': ''}))}") as reply:
        return json.load(reply)["response"]


def open_page(browser, url, fragment=""):
    page = browser.new_page()
    page.goto(f"{url}/static/visualiser/index.html#{fragment}")
    return page


def test_the_page_draws_the_articles_graph(project, scheduler, browser):
    project.run("LeastFrequentTrigrams")
    root = next(each for each in tasks(scheduler, "DONE") if each.startswith("LeastFrequentTrigrams"))
    page = open_page(browser, scheduler, f"tab=graph&taskId={root}&visType=d3")
    page.locator("g.node").first.wait_for()
    assert sorted(text.removesuffix("DONE") for text in page.locator("g.node").all_text_contents()) == sorted(GRAPH)
    assert page.locator("g.edgePath").count() == len(GRAPH) - 1


def test_the_page_gives_a_failures_cause_as_text(project, scheduler, browser):
    project.output = "<img src=x>"
    project.write({"<img src=x onerror=alert(1)>.txt.gz": b"\x1f\x8b cut"}).run("TfIdf", status=1)
    page = open_page(browser, scheduler)
    page.locator("button.showError").first.click()
    page.get_by_text("<img src=x onerror=alert(1)>.txt.gz").wait_for()
    assert page.locator("img[src=x]").count() == 0


def test_a_rerun_straight_after_a_change_a_failure_or_a_kill(project, scheduler):
    project.run("TfIdf")
    (project.folder / "output/tf_idf.tsv").unlink()
    project.run("TfIdf")
    project.write({"bad.gz": b"\x1f\x8b cut"}).run("TfIdf", status=1)
    (project.corpus / "bad.gz").unlink()
    run = project.write({"d3.txt": "x " * 10**7}).start("TfIdf")
    wait_for(lambda: tasks(scheduler, "RUNNING"))
    run.kill()
    run.wait()
    project.run("TfIdf")
    assert project.rows("document_count") == [{"documents": 3}]


def test_state_and_history_outlast_a_restart(project):
    port = free_port()
    with luigid(project.folder, port):
        project.write(WALKTHROUGH).options = ("--scheduler-port", port)
        project.run("DocumentCount")
    with luigid(project.folder, port) as url, urlopen(f"{url}/history") as history:
        assert {each["name"] for each in tasks(url, "DONE").values()} == {"PrepareFiles", "DocumentCount"}
        assert "DocumentCount" in history.read().decode()


def test_a_running_hadoop_task_shows_progress_status_and_its_yarn_job(project, scheduler, browser, cluster):
    project.env, project.output = cluster, hdfs_folder()
    python = project.folder / "python"
    python.write_text("#!/bin/sh\nsleep 120\n")
    python.chmod(0o755)
    run = project.start("PrepareFiles", "--python-bin", python)
    try:
        wait_for(
            lambda: any("map 0%" in (each["status_message"] or "") for each in tasks(scheduler, "RUNNING").values())
        )
        page = open_page(browser, scheduler)
        link = page.locator("#taskTable a[href*=application_]").get_attribute("href")
        page.locator("#taskTable button.statusMessage").click()
        page.get_by_text("map 0% reduce 0%").wait_for()
        assert page.locator(".progress-bar").count()
        with urlopen(link) as yarn:
            assert "job_" in yarn.read().decode()
    finally:
        run.send_signal(signal.SIGINT)
        run.wait()


@pytest.mark.parametrize("config", ["", "[core]\nlocal_scheduler = true\n"])
def test_a_named_scheduler_that_does_not_answer_is_an_error(project, config):
    project.write(WALKTHROUGH | {"../luigi.cfg": config}).options = ("--scheduler-port", free_port())
    assert "No Luigi scheduler answers" in project.run("TfIdf", status=1, timeout=20).stderr


def test_the_bare_command_shows_progress_on_a_terminal_and_what_the_readme_says(tmp_path):
    # It looks for a scheduler on the usual port, so it gets a network of its own.
    offline = ["unshare", "--map-root-user", "--net", "env", "--unset", "LUIGI_CONFIG_PATH"]
    if not shutil.which("unshare") or subprocess.run([*offline, "true"]).returncode:
        unavailable("this test needs a network namespace")
    reader, terminal = pty.openpty()
    command = [BIN / "luigi", "--module", "workflows", "LeastFrequentTrigrams", "--output-dir", tmp_path]
    done = subprocess.run(offline + command, cwd=ROOT, stdout=subprocess.PIPE, stderr=terminal, text=True, check=True)
    os.close(terminal)
    shown = read_terminal(reader)
    assert all(name in shown for name in GRAPH)
    assert "DEBUG" not in shown
    assert "scheduled locally" in shown
    summary = done.stdout.replace(str(tmp_path), "output")
    assert f"```\n{summary}```" in (ROOT / "README.md").read_text()
