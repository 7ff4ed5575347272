"""The trigram and tf-idf jobs under mrjob's own local runner, with no Luigi, chained by hand as the docs show."""

import subprocess
import sys

import pytest
import reference
from harness import WALKTHROUGH, WALKTHROUGH_TEXTS, write_files


@pytest.mark.trial
def test_both_graphs(tmp_path):
    write_files(tmp_path, WALKTHROUGH | {"files": "".join(f"{tmp_path / name}\n" for name in WALKTHROUGH)})

    def run(job, *arguments):
        command = [sys.executable, "-m", f"jobs.{job}", "-r", "local", "--no-bootstrap-mrjob", *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        (tmp_path / job).write_text(done.stdout)
        return [line.split("\t") for line in done.stdout.splitlines()], done.stderr

    run("prepare_files", "files")
    run("term_frequencies", "prepare_files")
    assert run("total_num_terms", "term_frequencies")[0] == [["21"]]
    run("trigrams", "prepare_files")
    run("exploded_trigrams", "trigrams")
    run("trigram_mle_frequencies", "--total=21", "term_frequencies", "exploded_trigrams")
    run("trigram_frequency_sum", "trigram_mle_frequencies")
    rows, _ = run("least_frequent_trigrams", "--top=2", "trigram_frequency_sum")
    found = [(doc, int(rank), float(log_p), trigram) for doc, rank, log_p, trigram in rows]
    reference.assert_same_rows(found, reference.least_frequent_trigrams(WALKTHROUGH_TEXTS, 2))

    assert "documents=2" in run("document_count", "prepare_files")[1]
    rows, _ = run("tf_idf", "--documents=2", "prepare_files")
    found = [(term, doc, int(tf), int(df), float(score)) for term, doc, tf, df, score in rows]
    reference.assert_same_rows(found, reference.tf_idf(WALKTHROUGH_TEXTS))
    assert sorted(row[:2] for row in run("tf_idf_by_document", "--top=1", "tf_idf")[0]) == [["a", "d1"], ["b", "d2"]]
