"""The Report task: when it runs, what it passes on, and what it leaves alone."""

import os
import shutil

import pytest
from harness import WALKTHROUGH


@pytest.fixture
def report(project):
    project.write(WALKTHROUGH)
    return project.folder / "output" / "report"


def stamps(folder):
    return {path.relative_to(folder): path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_everything_publishes_each_result_and_the_report(project, report):
    assert "Report: output/report/index.html" in project.run("Everything").stdout
    for stage in ("least_frequent_trigrams", "tf_idf", "key_phrases", "similar_documents", "report"):
        assert project.receipt(stage)["counts"]["documents"] == 2
    assert {path.name for path in report.iterdir()} == {"index.html", project.receipt("report")["data"]}


def test_a_second_run_does_nothing_and_loads_no_heavy_library(project, report):
    project.run("Everything")
    before = stamps(report)
    project.env["PYTHONPROFILEIMPORTTIME"] = "1"
    imported = {line.rpartition("|")[2].strip() for line in project.run("Everything").stderr.splitlines()}
    assert "workflows.report" in imported
    assert not imported & {"numpy", "pyarrow", "scipy"}
    assert stamps(report) == before


@pytest.mark.parametrize(
    "damage",
    [
        shutil.rmtree,
        lambda report: (report / "index.html").unlink(),
        lambda report: (report / "index.html").write_text(""),
        lambda report: next(report.glob("*/pages-*.js")).unlink(),
        lambda report: next(report.glob("*/report.css")).write_text(""),
        lambda report: next(report.glob("*/contents.json")).write_text(""),
        lambda report: os.truncate(next(report.glob("*/contents.json")), 50),
        lambda report: shutil.rmtree(report.parent / ".improbable"),
    ],
    ids=["folder", "index", "emptied index", "page", "emptied asset", "emptied list", "cut list", "working files"],
)
def test_a_damaged_report_is_rebuilt(project, report, damage):
    project.run("Report")
    before, files = project.receipt("report"), {path.name for path in report.glob("*/*")}
    damage(report)
    project.run("Report")
    after = project.receipt("report")
    assert after["data"] != before["data"]
    assert after["data"] in (report / "index.html").read_text()
    assert {path.name for path in report.iterdir()} == {"index.html", after["data"]}
    assert {path.name for path in report.glob("*/*") if path.stat().st_size} == files


@pytest.mark.parametrize("list_is_lost", [False, True])
def test_a_rebuild_removes_only_our_own_files(project, report, list_is_lost):
    project.run("Report")
    old = project.receipt("report")["data"]
    mine = ["notes.txt", f"{old}/notes.txt", "data-0123456789abcdef/report.js"]
    mine += ["data-fedcba9876543210/report.js", "data-fedcba9876543210/contents.json"]
    for name in mine:
        (report / name).parent.mkdir(exist_ok=True)
        (report / name).write_text("mine")
    # As a run leaves it that dies just before replacing index.html.
    abandoned = shutil.copytree(report / old, report / f"data-{'a' * 16}", ignore=shutil.ignore_patterns("notes.txt"))
    if list_is_lost:
        (report / old / "contents.json").write_text("")
    project.write({"d3.txt": "g h i"}).run("Report")

    assert [(report / name).read_text() for name in mine] == ["mine"] * len(mine)
    assert [path.name for path in (report / old).iterdir()] == ["notes.txt"]
    assert not abandoned.exists()


@pytest.mark.parametrize("after_a_run", [False, True])
def test_someone_elses_page_is_not_overwritten(project, report, after_a_run):
    if after_a_run:
        project.run("Report")
    report.mkdir(parents=True, exist_ok=True)
    (report / "index.html").write_text("<h1>Mine</h1>")
    assert "index.html was not written by Improbable" in project.run("Report", status=1).stderr
    assert (report / "index.html").read_text() == "<h1>Mine</h1>"


@pytest.mark.parametrize("task", ["Report", "Everything"])
def test_options_reach_the_tasks_they_are_for(project, report, task):
    project.run(task, "--top", 1, "--TfIdf-top", 2, "--idf", "smooth", "--language", "fr")
    settings = {
        stage: project.receipt(stage)["settings"] for stage in ("tf_idf", "key_phrases", "least_frequent_trigrams")
    }
    assert [each["top"] for each in settings.values()] == [2, 1, 1]
    assert (settings["tf_idf"]["idf"], settings["key_phrases"]["language"]) == ("smooth", "fr")
    assert project.improbable("status").stdout.count("up to date") == {"Report": 6, "Everything": 7}[task]


def test_status_says_why_the_report_is_stale(project, report):
    project.run("Report")
    next(report.glob("*/pages-*.js")).unlink()
    assert "stale: a published file was changed or removed" in project.improbable("status").stdout
    project.run("TfIdf", "--idf", "smooth")
    told = project.improbable("status").stdout
    assert "settings  --idf smooth" in told
    assert "stale: tf_idf has since been published" in told
    shutil.rmtree(report.parent / ".improbable")
    assert "stale: working files were removed" in project.improbable("status").stdout


def test_the_phrases_top_does_not_cut_tf_idf(project, report):
    (project.folder / "luigi.cfg").write_text("[improbable]\ntop = 1\n")
    project.run("Everything")
    assert project.receipt("least_frequent_trigrams")["settings"]["top"] == 1
    assert len(project.rows("tf_idf")) == 11
