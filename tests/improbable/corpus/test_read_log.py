"""Problems and notices reach the summary, in bounded space, from run to run."""

from harness import WALKTHROUGH

from improbable.corpus.read_log import LogTotals, ReadLog
from improbable.readers.notices import PASSED_OVER, Notice


def test_notices_add_up_over_files_and_tasks():
    first, second = ReadLog(), ReadLog()
    first.add("a.png", Notice(PASSED_OVER, "picture"))
    first.add("site.zip", Notice(PASSED_OVER, "style sheet"))
    second.add("site.zip", Notice(PASSED_OVER, "picture", 2))
    assert LogTotals(first.entries() + second.entries()).summary() == ["Passed over 3 pictures, 1 style sheet."]


def test_endless_distinct_details_are_counted_but_not_kept():
    log = ReadLog()
    for number in range(1000):
        log.add("a.jsonl", Notice("fields", f"field {number}"))
    assert len(log.entries()) < 50
    assert LogTotals(log.entries()).topics["fields"].count == 1000


def test_many_skipped_lines_leave_small_receipts_and_outlast_a_rerun(project):
    project.write({"a.jsonl": '{"text": "good"}\n' + "bad\n" * 20_000, "z.gz": "not packed"})
    project.run("TfIdf", "--skip-unreadable")
    told = project.write(WALKTHROUGH).run("TfIdf", "--skip-unreadable").stdout
    assert "2 of the files had to be read" in told
    assert "Skipped a.jsonl, record 2" in told and "Skipped z.gz" in told and "20,001 in all" in told
    assert project.receipt("tf_idf")["skipped_count"] == 20_001
    assert max(path.stat().st_size for path in (project.folder / "output").rglob("*.json")) < 5000


def test_a_failed_run_names_each_bad_file_once_up_to_a_screenful(project):
    project.write(WALKTHROUGH | {"a.gz": "not packed", "m.jsonl": '{"text": "good"}\nbad\nbad\n', "z.zip": "no"})
    heading, *lines = project.run("TfIdf", "--shard-size", 600, status=1).stderr.splitlines()
    assert "3 files cannot be read" in heading
    assert [line.split(":")[0].strip() for line in lines] == ["a.gz", "m.jsonl, record 2", "z.zip"]
    project.write({f"{number}.gz": "not packed" for number in range(200)})
    told = project.run("TfIdf", status=1).stderr
    assert "At least" in told and 20 < told.count("\n") < 24
