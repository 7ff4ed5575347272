from document_files import DOCUMENTS
from reading import PNG

from benchmarks.saving import as_tar


def test_a_folder_of_documents_mail_and_pictures_is_read_at_the_first_try(project):
    message = DOCUMENTS["d.eml"]
    files = DOCUMENTS | {"quay.png": PNG, "a.css": b"p {}", "b.css": b"", "~$d.docx": b"\7\0\0"}
    files |= {f"mail/{name}/1.host": message for name in ("cur", "new", ".Sent/cur", ".notmuch")}
    files["__pycache__/a.pyc"] = b"\xa7\r\r\n\0\0\0\0"
    files["old.tar"] = as_tar({"old/.Sent/cur/1.host": message, "old/.git/new": b"x"})
    for name, data in files.items():
        (project.corpus / name).parent.mkdir(parents=True, exist_ok=True)
        (project.corpus / name).write_bytes(data)
    assert (
        "Passed over 2 style sheets, 1 compiled code file, 1 picture."
        in project.run("TfIdf", "--shard-size", 5000).stdout
    )
    mail = {f"{name}/1.host" for name in ("mail/cur", "mail/new", "mail/.Sent/cur", "old/.Sent/cur")}
    terms = ["tidal", "survey", "the", "café", "by", "quay", "mill", "mooring", "lines", "hold"]
    found = {(row["doc"], row["term"]) for row in project.rows("tf_idf")}
    assert found == {(doc, term) for doc in {*DOCUMENTS, *mail} for term in terms}


def test_globs_that_leave_nothing_of_an_archive_are_named_as_the_cause(project):
    project.corpus.mkdir()
    (project.corpus / "a.tar").write_bytes(as_tar({"a.txt": b"tide"}))
    assert "Check the globs" in project.run("PrepareFiles", "--include", "*.md", status=3).stderr
