"""The table of documents, from the command line."""

import json
import stat
from datetime import UTC, date, datetime

from reading import as_parquet

from benchmarks.saving import as_csv, as_jsonl

ENGLISH = "The ferry left the harbour on time, and it was back before the evening tide."
FRENCH = "Le bac quitte le port à l'heure, et il est de retour avant la marée du soir."


def by_doc(project, *names):
    return {row["doc"]: tuple(row[name] for name in names) for row in project.rows("documents")}


def test_fields_of_every_kind_are_published_only_when_asked_for(project):
    ticket = {"id": "t", "title": "Ferry", "author": ["Desk", "Pilot"], "text": ENGLISH, "secret": "hush"}
    ticket |= {"language": "xx", "about": {"opened": "Tue, 03 Mar 2026 10:00:00 +0100", "labels": ["a", "b"]}}
    row = {"id": "p", "text": FRENCH, "about": {"opened": datetime(2026, 1, 2, 3, tzinfo=UTC), "labels": ["c"]}}
    files = {"t.jsonl": as_jsonl([ticket]), "port=Le%20Havre/p.parquet": as_parquet([row]), "port=Hull/e.txt": ""}
    project.write(files | {"m.eml": "From: Desk\nSubject: Fog\nDate: Sun, 01 Mar 2026 08:15:00 +0000\n\n" + ENGLISH})
    project.run("Documents")
    assert list(project.rows("documents")[0]) == ["doc", "title", "author", "date", "language", "terms", "file"]

    done = project.run("Documents", "--fields", "about.labels,Port,language", "--date-field", "about.opened")
    assert "No file had to be read" in done.stdout
    rows = {row["file"]: list(row.values())[1:] for row in project.rows("documents")}
    assert rows.pop("port=Hull/e.txt")[4:] == [0, "port=Hull/e.txt", "", "Hull", ""]
    assert rows == {
        "t.jsonl": ["Ferry", "Desk, Pilot", "2026-03-03T09:00:00Z", "en", 16, "t.jsonl", "a, b", "", "xx"],
        "port=Le%20Havre/p.parquet": [
            *("", "", "2026-01-02T03:00:00Z", "fr", 17, "port=Le%20Havre/p.parquet", "c", "Le Havre", "")
        ],
        "m.eml": ["Fog", "Desk", "2026-03-01T08:15:00Z", "en", 16, "m.eml", "", "", ""],
    }
    published = (project.folder / "output/documents.tsv").read_text()
    assert published.split("\n")[0].endswith("about.labels\tPort\tlanguage_field") and "hush" not in published
    assert "Did you mean 'about.labels'" in project.run("Documents", "--fields", "about.label", status=2).stderr


def test_a_pattern_and_a_table_give_fields(project):
    project.write({"Clerk_Tides_1847.txt": "a", "Pilot_Fog_1850.txt": "b", "notes.txt": "c"})
    table = project.corpus / "table [1,2].csv"
    table.write_bytes(as_csv([{"id": "Pilot_Fog_1850", "author": "Harbour Office", "shelf": "B"}], ";"))
    table.chmod(0o600)
    options = ["--id-pattern", r"(?P<author>[^_/]+)_(?P<work>.*)_(?P<date>\d{4})", "--metadata", table]
    told = project.run("Documents", *options).stdout
    assert "--id-pattern is not found in 1 id." in told and "--metadata lacks 2 documents" in told
    assert by_doc(project, "author", "date", "work", "shelf") == {
        "Clerk_Tides_1847": ("Clerk", "1847", "Tides", ""),
        "Pilot_Fog_1850": ("Harbour Office", "1850", "Fog", "B"),
        "notes": ("", "", "", ""),
    }
    assert stat.S_IMODE((project.folder / "output/documents.tsv").stat().st_mode) == 0o600
    table.write_bytes(as_csv([{"id": "notes", "shelf": "C"}]))
    assert "No file had to be read" in project.run("Documents", *options).stdout
    assert by_doc(project, "shelf")["notes"] == ("C",)
    table.write_bytes(as_csv([{"id": "notes.txt", "shelf": "C"}]))
    assert "It has ids such as 'notes.txt'" in project.run("Documents", *options, status=2).stderr


def test_an_ambiguous_date_is_settled_by_the_whole_column(project):
    project.write({"a.csv": "id,text,date\na,x,03/04/2026\n"})
    assert "Left 1 date empty: '03/04/2026'" in project.run("Documents").stdout
    assert "--date-format" in project.run("Documents", "--date-field", "date", status=2).stderr
    project.write(
        {"b.csv": "id,text,date\nb,y,13/04/2026\n", "c.parquet": as_parquet([{"text": "", "date": date.min}])}
    )
    project.run("Documents", "--date-field", "date", "--shard-size", "1")
    assert by_doc(project, "date") == {"a": ("2026-04-03",), "b": ("2026-04-13",), "c.parquet#1": ("0001-01-01",)}
    project.write({"d.csv": "id,text,date\nd,y,04/13/2026\n"})
    assert "in both orders" in project.run("Documents", "--date-field", "date", status=2).stderr
    project.run("Documents", "--date-format", "%m/%d/%Y")
    assert by_doc(project, "date")["a"] == ("2026-03-04",)


def test_languages_are_the_key_phrases_whether_or_not_those_have_run(project):
    project.write({"a.txt": ENGLISH, "b.txt": "et il est de la le", "c.txt": "", "d.txt": FRENCH})
    project.run("Everything")
    after_key_phrases = by_doc(project, "language")
    assert [after_key_phrases[doc] for doc in "abd"] == [("en",), ("fr",), ("fr",)]
    project.output = "alone"
    project.run("Documents")
    assert by_doc(project, "language") == after_key_phrases


def test_a_named_field_that_no_record_has_fails_the_run(project):
    project.write({"a.jsonl": json.dumps({"key": 1, "text": "a"})})
    assert "are 'key', 'text'" in project.run("PrepareFiles", "--id-field", "kee", status=2).stderr


def test_status_names_an_edited_table(project):
    project.write({"a.txt": ENGLISH, "../ports.csv": "id,port\na,Hull\n"}).run("Documents", "--metadata", "ports.csv")
    project.write({"../ports.csv": "id,port\na,Leith\n"})
    assert "ports.csv has changed" in project.improbable("status").stdout


def test_a_document_in_another_script_does_not_take_the_corpuss_language(project):
    project.write(
        {"en.txt": ENGLISH * 9, "list.txt": "ferry harbour", "lo.txt": "ພາສາລາວ " * 50, "ar.txt": "كتاب كتاب"}
    )
    project.run("Documents")
    assert by_doc(project, "language") == {"en": ("en",), "list": ("en",), "lo": ("none",), "ar": ("none",)}


def test_a_table_that_the_corpuss_glob_matches_is_not_read_as_documents(project):
    project.write({"a.txt": ENGLISH, "ports.csv": "id,port\na,Hull\n"})
    project.run("Documents", "--corpus", "corpus/*", "--metadata", "corpus/ports.csv")
    assert by_doc(project, "port") == {"a": ("Hull",)}
