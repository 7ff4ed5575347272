"""Each shape of job keeps its promise on rows in any order, in several parts: on both engines, and task by task."""

import io
import json
import math
import os
import random
from collections import Counter
from itertools import product
from types import SimpleNamespace

import pyarrow as pa
import pytest
from harness import hdfs_folder

from improbable.runtime.console import Progress
from improbable.storage import schemas
from improbable.storage.files import filesystem
from improbable.storage.parts import BY_DOCUMENT, BY_KEY, read_part, write_part
from improbable.storage.workspace import Workspace
from jobs.added_term_frequencies import AddedTermFrequencies
from jobs.exploded_trigrams import ExplodedTrigrams
from jobs.trigram_frequency_sum import TrigramFrequencySum
from jobs.trigram_mle_frequencies import TrigramMleFrequencies
from workflows.engines import embedded
from workflows.engines.hadoop import HadoopEngine
from workflows.engines.job_plan import plan_job

COUNTS = {"a": 2, "b": 3, "c": 5, "é\t": 7, "the": 11}
TOTAL = sum(COUNTS.values())
DOCS = ["one", "two\n", "three", "four"]
TRIGRAMS = random.Random(0).sample(list(product(DOCS, product(COUNTS, repeat=3))), 200)
EXPLODED = [(term, doc, trigram) for doc, trigram in TRIGRAMS for term in trigram]
JOINED = [(doc, trigram, round(math.log(COUNTS[term] / TOTAL), 9), COUNTS[term]) for term, doc, trigram in EXPLODED]
OCCURRENCES = [(term, 1) for term in Counter(COUNTS).elements()]


class Tasks:
    """The Streaming tasks, driven here: each is attempted twice, and the second attempt is the one that counts."""

    def run(self, job, inputs, folder):
        filesystem(folder).make_folder(folder)
        plan = plan_job(job, {part: filesystem(part).stat(part).size for part in inputs}, mapper_bytes=1, reducers=3)
        job = job.with_options(stem=f"{folder}/{job.part_name(inputs)}", buckets=plan.buckets)
        assert len(plan.mappers) == len(inputs)

        def task(phase, step, lines):
            for _ in range(2):
                attempt = job.with_options(step_num=step)
                setattr(attempt.options, phase, True)
                attempt.sandbox(stdin=io.BytesIO(b"".join(lines)), stdout=io.BytesIO())
                attempt.execute()
            return attempt.stdout.getvalue().splitlines(keepends=True)

        lines = [line for each in plan.mappers for line in task("run_mapper", 0, [json.dumps(each).encode()])]
        for step in range(len(job.steps()) if job.shuffles() else 0):
            random.Random(step).shuffle(lines)
            lines.sort(key=lambda line: line.split(b"\t")[:2])
            shares = [[line for line in lines if int(line.split(b"\t")[0]) % 3 == own] for own in range(3)]
            lines = [line for share in shares for line in task("run_reducer", step, share)]
        return SimpleNamespace(parts=sorted(map(json.loads, lines)))


class Bench:
    def __init__(self, engine, workspace):
        self.engine, self.workspace = engine, workspace
        workspace.create()

    def parts(self, stage, schema, groups, name):
        self.workspace.files.make_folder(folder := self.workspace.new_path(stage))
        paths = [f"{folder}/{name}-{number}.arrow" for number in range(len(groups))]
        for path, rows in zip(paths, groups, strict=True):
            shuffled = random.Random(1).sample(rows, len(rows))
            write_part(path, pa.record_batch(list(map(list, zip(*shuffled, strict=True))), schema=schema))
        return paths

    def by_document(self, schema, rows):
        column = schema.names.index("doc")
        groups = [[row for row in rows if row[column] in docs] for docs in (DOCS[:2], DOCS[2:])]
        return self.parts("documents", schema, groups, BY_DOCUMENT)

    def scattered(self, schema, rows):
        return self.parts("keys", schema, [rows[0::2], rows[1::2]], BY_KEY)

    def run(self, job, inputs):
        """The rows of each part."""
        parts = self.engine.run(job, inputs, self.workspace.new_path("output")).parts
        batches = [batch for part in parts for batch in read_part(part, job.OUTPUT)]
        return [[tuple(map(comparable, row.values())) for row in batch.to_pylist()] for batch in batches]


def comparable(value):
    return tuple(value) if isinstance(value, list) else round(value, 9) if isinstance(value, float) else value


def together(parts):
    return sorted(row for part in parts for row in part)


@pytest.fixture(params=["embedded", "tasks", pytest.param("hadoop", marks=pytest.mark.hadoop)])
def bench(request, tmp_path, monkeypatch):
    monkeypatch.setattr(embedded, "_SMALLEST_BATCH", 1)
    monkeypatch.setattr("jobs.base.job.tune_process", lambda: None)
    if request.param != "hadoop":
        return Bench(Tasks() if request.param == "tasks" else embedded.EmbeddedEngine(), Workspace(str(tmp_path)))
    for name, value in request.getfixturevalue("cluster").items() - os.environ.items():
        monkeypatch.setenv(name, value)
    workspace = Workspace(hdfs_folder())
    options = {"shard_size": 1, "reducers": 2, "python_bin": "", "environment_archive": ""}
    task = SimpleNamespace(output_dir=workspace.output_dir, workspace=workspace, **options)
    return Bench(HadoopEngine(task, Progress()), workspace)


def test_a_map_leaves_rows_with_their_documents(bench):
    parts = bench.run(ExplodedTrigrams.of(), bench.by_document(schemas.TRIGRAMS, TRIGRAMS))
    assert together(parts) == sorted(EXPLODED)
    assert [{doc for _, doc, _ in part} for part in parts] == [set(DOCS[:2]), set(DOCS[2:])]


def test_a_reduce_gets_all_the_rows_of_a_key(bench):
    parts = bench.run(AddedTermFrequencies.of(), bench.scattered(schemas.TERM_FREQUENCIES, OCCURRENCES))
    assert together(parts) == sorted(COUNTS.items())


@pytest.mark.parametrize("layout", [Bench.by_document, Bench.scattered])
def test_a_document_job_gets_all_the_rows_of_a_document(bench, layout):
    parts = bench.run(TrigramFrequencySum.of(), layout(bench, schemas.TRIGRAM_MLE_FREQUENCIES, JOINED))
    counts = [(doc, trigram, tuple(sorted(map(COUNTS.get, trigram)))) for doc, trigram in sorted(TRIGRAMS)]
    assert together(parts) == [
        (doc, trigram, pytest.approx(math.log(math.prod(three) / TOTAL**3)), three) for doc, trigram, three in counts
    ]


def test_a_join_gives_totals_and_leaves_rows_with_their_documents(bench):
    counts = bench.scattered(schemas.TERM_FREQUENCIES, [*OCCURRENCES, ("unwanted", 9)])
    rows = bench.by_document(schemas.EXPLODED_TRIGRAMS, EXPLODED)
    parts = bench.run(TrigramMleFrequencies.of(total=TOTAL), counts + rows)
    assert together(parts) == sorted(JOINED)
    assert [{row[0] for row in part} for part in parts] == [set(DOCS[:2]), set(DOCS[2:])]


def test_a_task_fails_if_a_part_that_it_named_could_not_be_written(tmp_path, monkeypatch):
    monkeypatch.setattr("jobs.base.job.tune_process", lambda: None)
    parts = Bench(None, Workspace(str(tmp_path))).by_document(schemas.TRIGRAMS, TRIGRAMS)
    job = ExplodedTrigrams(["--mapper", f"--stem={tmp_path}/absent/part"])
    with pytest.raises(FileNotFoundError):
        job.sandbox(stdin=io.BytesIO(json.dumps([[0, parts]]).encode())).execute()
