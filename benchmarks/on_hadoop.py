"""The Hadoop engine against a bare Streaming job and a plain mrjob port, on the cluster that the shell names."""

import json
import secrets
import sys
from pathlib import Path

from benchmarks.corpora import SCRATCH, novels
from benchmarks.timing import Command, luigi, print_table
from benchmarks.whole_product import cold_then_grown
from improbable import read
from improbable.query.results import Results
from improbable.storage.files import filesystem, read_bytes
from workflows.engines.yarn import find_streaming_jar

_WALKTHROUGH = {"d1.txt": "a b b c d e\na c d e f\n", "d2.txt": "b c e e f\nb b c d f\n"}
_TASKS_IN_GRAPH = 8
_PLAIN_REDUCERS = 2


def run(every: int) -> None:
    """`every` thins the novels, as the plain port takes the better part of an hour on all of them."""
    folder = f"hdfs:///tmp/improbable-bench-{secrets.token_hex(4)}"
    filesystem(folder).make_folder(folder)
    try:
        rows = [_overhead(folder), _throughput(folder, every), _rerun(folder)]
        print_table(["Work", "Improbable", "Peer", "Ratio"], rows)
        _print_shuffles(folder)
    finally:
        filesystem(folder).remove(folder)


def _overhead(folder: str) -> list[str]:
    files, corpus = filesystem(folder), f"{folder}/walkthrough"
    files.make_folder(corpus)
    for name, text in _WALKTHROUGH.items():
        with files.create(f"{corpus}/{name}") as file:
            file.write(text.encode())
    bare = ["hadoop", "jar", find_streaming_jar(), "-input", corpus, "-mapper", "cat", "-reducer", "cat", "-output"]
    theirs = min(Command([*bare, f"{folder}/cat-{run}"]).seconds() for run in range(3))
    ours = luigi("LeastFrequentTrigrams", corpus, output=f"{folder}/small", cold=False).seconds() / _TASKS_IN_GRAPH
    return [
        "A task on the walkthrough, against `cat`",
        f"{ours:.1f} s",
        f"{theirs:.1f} s",
        f"{ours / theirs:.2f} of the time",
    ]


def _throughput(folder: str, every: int) -> list[str]:
    books, corpus = sorted(novels().iterdir())[::every], SCRATCH / f"novels-{every}"
    corpus.mkdir(exist_ok=True)
    with filesystem(folder).create(f"{folder}/lines") as lines:
        for book in books:
            (corpus / book.name).write_bytes(book.read_bytes())
            lines.write("".join(f"{book.stem}\t{line}\n" for line in book.read_text("utf-8").split("\n")).encode())
    ours = luigi("LeastFrequentTrigrams", corpus, output=f"{folder}/novels", cold=False).seconds()
    best = {(row["doc"], row["trigram"]) for row in read("least_frequent_trigrams", f"{folder}/novels").to_pylist()}
    script = Path(__file__).parent / "peers" / "plain_mrjob.py"
    plain = [sys.executable, script, "-r", "hadoop", "--python-bin", sys.executable, "--no-bootstrap-mrjob"]
    plain += ["-D", f"mapreduce.job.reduces={_PLAIN_REDUCERS}", "--hadoop-tmp-dir", f"{folder}/tmp"]
    theirs = Command([*plain, "--output-dir", f"{folder}/plain", f"{folder}/lines"]).seconds()

    text = "".join(read_bytes(each.path).decode() for each in filesystem(folder).glob(folder, "plain/part-*"))
    found = {(json.loads(doc), json.loads(row)[1]) for doc, row in (line.split("\t") for line in text.splitlines())}
    if len(found) != 10 * len(books) or not found <= best:
        sys.exit("The plain port and Improbable disagree")
    work = f"`LeastFrequentTrigrams` on {len(books)} novels, against plain mrjob"
    return [work, f"{ours:.0f} s", f"{theirs:.0f} s", f"{theirs / ours:.1f}× the speed"]


def _rerun(folder: str) -> list[str]:
    cold, rerun = cold_then_grown(f"{folder}/grown")
    work = "`LeastFrequentTrigrams` after 1% is added to 1 GB, against a cold run"
    return [work, f"{rerun:.0f} s", f"{cold:.0f} s", f"{rerun / cold:.2f} of the time"]


def _print_shuffles(folder: str) -> None:
    results = Results(f"{folder}/novels")
    corpus = results.public_receipt("least_frequent_trigrams")
    for task in ("TfIdf", "KeyPhrases"):
        luigi(task, corpus["corpus"], output=f"{folder}/novels", cold=False).seconds()
    size = corpus["counts"]["bytes"]
    rows = (
        [f"`{each.stage}`", f"{each.seconds:.0f} s"]
        + [f"{amount / size:.3f}" for amount in (each.counts.get("shuffled_bytes", 0), sum(each.parts.values()))]
        for each in map(results.receipt, results.workspace.latest())
    )
    print_table(["Stage", "Time", "Bytes shuffled for each byte of corpus", "Bytes stored for each"], rows)
