"""`--repeated-ids` on a corpus that changes, against a dictionary."""

import json
import random

import pytest

from benchmarks.saving import as_jsonl, as_zip


@pytest.mark.parametrize("keep", ["first", "last"])
def test_appends_and_removals_choose_as_a_cold_reading_would(project, keep):
    chance = random.Random(4)

    def records(count):
        return [{"id": str(chance.randrange(30)), "text": f"w{chance.randrange(10**6)}"} for _ in range(count)]

    def run():
        project.write({name: as_jsonl(rows) for name, rows in files.items() if name in changed})
        project.run("PrepareFiles", "--repeated-ids", keep, "--shard-size", "700")
        ordered = [(row["id"], row["text"]) for name in sorted(files) for row in files[name]]
        assert project.table("prepare_files") == sorted(dict(ordered if keep == "last" else ordered[::-1]).items())
        newest = max(project.folder.glob("output/.improbable/receipts/prepare*"), key=lambda path: path.stat().st_mtime)
        return set(json.loads(newest.read_text())["parts"])

    files = changed = {"a.jsonl": records(8), "b.jsonl": records(60), "c.jsonl": records(8)}
    before = run()
    files["d.jsonl"], changed = [{"id": "new", "text": "word"}], {"d.jsonl"}
    assert before < run(), "the copies without losers are made once"
    files["b.jsonl"] += records(20)
    changed = {"b.jsonl"}
    run()
    (project.corpus / "b.jsonl").unlink()
    del files["b.jsonl"]
    run()


def test_repeats_in_an_archive_go_by_its_order(project):
    members = {
        "a.jsonl": '{"id": "y", "text": "b"}\n{"id": "x", "text": "old"}',
        "b.jsonl": '{"id": "x", "text": "new"}',
    }
    project.write({"all.zip": as_zip(members)})
    assert "--repeated-ids" in project.run("PrepareFiles", status=1).stderr
    told = project.run("PrepareFiles", "--repeated-ids", "last").stdout
    assert told.startswith("2 documents") and "Left out 1 document" in told
    assert project.table("prepare_files") == [("x", "new"), ("y", "b")]
