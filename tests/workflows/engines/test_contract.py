"""One suite for both engines: the articles' known answers, and independent ones on real corpora."""

import gzip
from collections import Counter

import fastavro
import pytest
import reference
from both_engines import AWKWARD_IDS
from harness import WALKTHROUGH, WALKTHROUGH_COUNTS, Project, hdfs_folder, shared, write_avro

RANK_ONE = {
    "7hmvg10": (5, {"gregg mccormick munger", "rathburn snyder erie"}),
    "7stir10": (4, {"browns elite tonsorial", "peerless cocktails levys"}),
    "8prmt10": (13, {"deines vaters feind"}),
    "8sknn10": (1, {"pouch flint tinder"}),
    "dwqoh10": (4, {"fiat voluntas mea"}),
    "esper10": (44, {"sankteco scio nescio"}),
    "fbncc10": (1, {"metalab unc edu"}),
    "gm77v10": (9, {"girly sugary crudity"}),
}


@pytest.fixture(params=["embedded", pytest.param("hadoop", marks=pytest.mark.hadoop)])
def on_engine(request, tmp_path):
    options = ("--local-scheduler", "--engine", request.param)
    if request.param == "embedded":
        return Project(tmp_path, options=options)
    return Project(tmp_path, hdfs_folder(), request.getfixturevalue("cluster"), options)


def test_the_walkthrough_stage_by_stage(on_engine):
    project = on_engine.write({f"{name}.gz": gzip.compress(text.encode()) for name, text in WALKTHROUGH.items()})
    project.run("LeastFrequentTrigrams", "--top", 0)

    assert project.table("prepare_files") == [
        ("d1", "a b b c d e"),
        ("d1", "a c d e f"),
        ("d2", "b b c d f"),
        ("d2", "b c e e f"),
    ]
    assert dict(project.table("term_frequencies")) == WALKTHROUGH_COUNTS
    assert project.rows("total_num_terms") == [{"total": 21}]
    trigrams = project.table("trigrams")
    assert len(trigrams) == len(set(trigrams)) == 12
    assert project.table("exploded_trigrams") == sorted((t, doc, each) for doc, each in trigrams for t in each.split())
    joined = project.table("trigram_mle_frequencies")
    assert len(joined) == 36
    assert [row[2] for row in joined if row[:2] == ("d1", "a b b")] == pytest.approx(
        [-2.3513, -1.4350, -1.4350], abs=1e-4
    )
    sums = {row[:2]: row[2] for row in project.table("trigram_frequency_sum")}
    assert len(sums) == 12
    assert sums["d1", "a b b"] == pytest.approx(-5.2215, abs=1e-4)
    assert [row for row in project.table("least_frequent_trigrams") if row[1] == 1] == [
        ("d1", 1, pytest.approx(-5.9555, abs=1e-4), "a c d"),
        ("d2", 1, pytest.approx(-5.5500, abs=1e-4), "c d f"),
    ]


def test_the_eight_books_with_a_small_term_table(project):
    project.corpus = shared("data/eight-texts")
    project.run("LeastFrequentTrigrams", "--term-table-size", 2000, "--shard-size", 1_500_000)

    counts = dict(project.table("term_frequencies"))
    assert (counts["the"], counts["and"]) == (20_912, 11_462)
    rows = project.table("least_frequent_trigrams")
    for book, (count, some) in RANK_ONE.items():
        first = {trigram for doc, rank, _, trigram in rows if (doc, rank) == (book, 1)}
        assert len(first) == count
        assert some <= first
    texts = {
        book: gzip.decompress((project.corpus / f"{book}.txt.gz").read_bytes()).decode("latin-1") for book in RANK_ONE
    }
    reference.assert_same_rows(rows, reference.least_frequent_trigrams(texts, 10))


def news_with_awkward_ids(project):
    news = shared("data/reuters.avro")
    texts = {doc: f"Zebra {number} quota talks in the Gulf" for number, doc in enumerate(AWKWARD_IDS)} | {"empty": ""}
    write_avro(project.write({"reuters.avro": news.read_bytes()}).corpus / "awkward.avro", texts)
    with news.open("rb") as file:
        return texts | {each["id"]: f"{each['title'] or ''}\n{each['text'] or ''}" for each in fastavro.reader(file)}


@pytest.mark.trial
def test_news_with_awkward_ids_equals_the_reference(project):
    texts = news_with_awkward_ids(project)
    project.run("Everything", "--shard-size", 6_000_000, "--workers", 2)

    assert project.rows("document_count") == [{"documents": 10_788 + 9}]
    reference.assert_same_rows(project.table("tf_idf"), reference.tf_idf(texts))
    reference.assert_same_rows(project.table("least_frequent_trigrams"), reference.least_frequent_trigrams(texts, 10))
    assert f'"{AWKWARD_IDS[0]}"' in project.improbable("search", "zebra").stdout


def test_news_and_books_through_several_mappers_and_reducers_equal_the_embedded_engines(project, cluster, tmp_path):
    news_with_awkward_ids(
        project.write({path.name: path.read_bytes() for path in shared("data/eight-texts").iterdir()})
    )
    project.run("Everything")
    on_hadoop = Project(tmp_path / "hadoop", hdfs_folder(), cluster, corpus=project.corpus)
    on_hadoop.run("Everything", "--reducers", 3, "--shard-size", 6_000_000, "--term-table-size", 2000, "--workers", 2)

    assert on_hadoop.rows("document_count") == [{"documents": 10_788 + 9 + 8}]
    for stage in ("term_frequencies", *(path.stem for path in project.folder.glob("output/*.tsv"))):
        ours, theirs = (sorted(each.improbable("cat", stage).stdout.split("\n")) for each in (on_hadoop, project))
        assert ours == theirs, stage


def test_a_rerun_reads_only_what_changed(on_engine):
    texts = {"kept": "the cat sat", "edited": "the dog sat", "removed": "the owl flew"}
    project = on_engine.write({f"{doc}.txt": text for doc, text in texts.items()})
    options = ("--norm", "l2", "--top", 2, "--ngrams", 2)
    project.run("TfIdf", *options)
    assert "No file had to be read" in project.run("TfIdf", *options).stdout

    (project.corpus / "removed.txt").unlink()
    project.write({"edited.txt": "the hog sat", "added.txt": "the cat ran"})
    assert "1 file added (added.txt), 1 file changed (edited.txt)" in project.improbable("status").stdout
    assert "2 of the files had to be read" in project.run("TfIdf", *options).stdout

    rows = project.rows("tf_idf")
    assert Counter(row["doc"] for row in rows) == {"kept": 2, "edited": 2, "added": 2}
    assert {row["term"] for row in rows if row["doc"] == "edited"} == {"hog", "hog sat"}
    assert {row["term"]: row["df"] for row in rows if row["doc"] == "kept"} == {"cat sat": 1, "cat": 2}
    assert project.improbable("search", "hog").stdout.split("\n")[1].startswith("edited\t")


def test_counts_build_on_the_last_runs_while_the_corpus_only_grows(on_engine):
    project = on_engine.write(WALKTHROUGH)
    project.run("TermFrequencies")
    project.write({"d3.txt": "a z z"}).run("TermFrequencies")
    assert dict(project.table("term_frequencies")) == {"a": 3, "b": 5, "c": 4, "d": 3, "e": 4, "f": 3, "z": 2}
    project.write({"d1.txt": "b", "d4.txt": "y"}).run("TermFrequencies")
    assert dict(project.table("term_frequencies")) == {"a": 1, "b": 4, "c": 2, "d": 1, "e": 2, "f": 2, "y": 1, "z": 2}


def test_bad_input_is_told_in_one_message_and_publishes_nothing(on_engine):
    project = on_engine.write({"good.txt": "a b c", "cut.txt.gz": gzip.compress(b"some text " * 999)[:-20]})
    told = project.run("TfIdf", status=1).stderr
    assert told.count("\n") == 1
    assert "cut.txt.gz" in told
    project.improbable("cat", "tf_idf", status=3)

    project.write({"good.txt.gz": gzip.compress(b"again")})
    told = project.run("TfIdf", "--skip-unreadable", status=1).stderr
    assert "'good': good.txt and good.txt.gz" in told
