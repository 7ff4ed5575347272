"""The KeyPhrases task, through the real commands."""

import re
import runpy

import pytest
from harness import Project, shared

TEXTS = {
    "kitchen.txt": "The copper kettle is hot. She had two copper\nkettles, and a copper kettle for Irene Adler.",
    "soleil.txt": "L'énergie solaire est dans la maison. Il parle de l'énergie solaire avec elle.",
    "empty.txt": "",
}


@pytest.mark.parametrize(
    ("name", "mark"), [("semeval2010-train", 28), ("inspec-dev", 39.4), ("kpcrowd", 10.6), ("wikinews-fr", 39)]
)
def test_f1_against_labelled_phrases(project, name, mark):
    project.corpus = shared(f"data/keyphrases/{name}.jsonl.gz")
    project.run("KeyPhrases")
    f1_at_10 = runpy.run_path(str(shared("score_keyphrases.py")))["f1_at_10"]
    assert f1_at_10(project.corpus, project.rows("key_phrases")) > mark


def test_books_give_characters_and_subjects_not_the_licence(project):
    project.corpus = shared("data/eight-texts")
    project.run("KeyPhrases")
    found = {(row["doc"], row["phrase"]) for row in project.rows("key_phrases")}
    assert len(found) == 80
    assert found >= {("8sknn10", "Martha Deane"), ("8prmt10", "Prometheus"), ("7hmvg10", "vegetable garden")}
    assert not [each for each in found if re.search(r"(?i)gutenberg|e-?text|small print|\bsaid\b|donation", each[1])]


def test_top_and_language(project):
    project.write(TEXTS).run("KeyPhrases", "--top", 1)
    assert {row["doc"]: row["phrase"] for row in project.rows("key_phrases")} == {
        "kitchen": "copper kettle",
        "soleil": "énergie solaire",
    }
    project.run("KeyPhrases", "--top", 1, "--language", "English")
    assert {row["doc"]: row["phrase"] for row in project.rows("key_phrases")}["soleil"] != "énergie solaire"


def test_stop_words_by_file_or_by_code_and_no_names(project):
    def found(task, column, *options):
        project.run(task, *options)
        return {row[column] for row in project.rows({"KeyPhrases": "key_phrases", "TfIdf": "tf_idf"}[task])}

    project.write({"a.txt": "It is the copper kettle of Irene Adler, and it is all for the maison dans Paris."})
    for words, expected in [("COPPER", "kettle"), ("kettle", "copper")]:
        (project.folder / "stop.txt").write_text(words)
        assert found("KeyPhrases", "phrase", "--stop-words", "stop.txt", "--no-names") == {expected, "maison dans"}
    assert {"maison", "Paris"} <= found("KeyPhrases", "phrase", "--stop-words", "fr")
    assert found("TfIdf", "term", "--stop-words", "en") & {"the", "of", "kettle"} == {"kettle"}


def test_an_unknown_language_is_refused_with_the_choices(project):
    message = project.write(TEXTS).run("KeyPhrases", "--language", "klingon", status=2).stderr
    assert re.search(r"--language is 'klingon'.* fr, .* pl, ", message)


def test_a_corpus_without_phrases_gives_no_rows(project):
    project.write({"a.txt": "", "b.txt": "1, 2, 3.", "c.txt": "It is with- out."}).run("KeyPhrases")
    assert project.rows("key_phrases") == []
    project.run("Documents")
    assert len(project.rows("documents")) == 3


def test_a_rerun_after_a_new_file_equals_a_fresh_run(project):
    project.write(TEXTS).run("KeyPhrases")
    project.write({"shop.txt": "There is a copper kettle in the village shop."}).run("KeyPhrases")
    fresh = Project(project.folder, "fresh")
    fresh.run("KeyPhrases", "--term-table-size", 1)
    assert project.table("key_phrases") == fresh.table("key_phrases") != []
