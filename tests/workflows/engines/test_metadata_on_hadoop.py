"""Fields, dates and repeated ids on a real cluster."""

from harness import Project, hdfs_folder

from benchmarks.saving import as_jsonl


def test_the_documents_are_those_of_the_embedded_engine(cluster, project, tmp_path):
    records = [
        {"id": "a 1", "text": "old", "on": {"day": "01/01/2026"}},
        {"id": "b'2", "text": "the ferry", "on": {"day": "13/04/2026", "tags": ["x", "y"]}},
    ]
    project.write(
        {"1.jsonl": as_jsonl(records), "2.jsonl": '{"id": "a 1", "text": "new one", "on": {"day": "3/4/26"}}'}
    )
    (tmp_path / "table.csv").write_text("id,shelf\na 1,B\n")
    options = ["--repeated-ids", "last", "--date-field", "on.day", "--fields", "on.tags"]
    options += ["--id-pattern", r"""[ '"](?P<n>\d)$""", "--metadata", tmp_path / "table.csv"]
    on_hadoop = Project(tmp_path / "hadoop", hdfs_folder(), dict(cluster), corpus=project.corpus)
    for each in (project, on_hadoop):
        each.run("Documents", "--language", "en", *options)
        assert each.table("documents") == [
            ("a 1", "", "", "2026-04-03", "en", 2, "2.jsonl", "", "1", "B"),
            ("b'2", "", "", "2026-04-13", "en", 2, "1.jsonl", "x, y", "2", ""),
        ]
