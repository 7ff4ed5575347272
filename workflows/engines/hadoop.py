"""Running a job through Hadoop Streaming. Its input is a manifest, and its tasks read and write parts on HDFS."""

import json
import math
import re
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from improbable.corpus.assignment import Assignment, Prepared
from improbable.errors import OptionError
from improbable.runtime.console import Progress
from improbable.runtime.parallel import in_threads
from improbable.storage.files import base_name, read_bytes
from improbable.storage.parts import BY_DOCUMENT
from improbable.storage.workspace import Outcome
from jobs.base.job import COUNTER_GROUP, Job
from jobs.base.task_io import MANIFEST_FORMAT
from workflows.base.task import CorpusTask
from workflows.engines import finish
from workflows.engines.job_plan import plan_job
from workflows.engines.streaming_runner import StreamingRunner
from workflows.engines.uploads import code_archive, environment_archive, upload_inputs, user_code_archive

# Hadoop reads commas, blanks and wildcards in a job's paths as syntax.
_PLAIN_URL = re.compile(r"hdfs://[\w.:-]*/[\w./=@+-]*")
_SMALLEST_SHARD, _LARGEST_SHARD = 16 << 20, 128 << 20
_REMOTE_THREADS = 8
_KEPT_COUNTERS = {
    "shuffled_bytes": "Map output materialized bytes",
    "mappers": "Launched map tasks",
    "reducers": "Launched reduce tasks",
}


class HadoopEngine:
    workers = 1

    def __init__(self, task: CorpusTask, progress: Progress) -> None:
        if not _PLAIN_URL.fullmatch(task.output_dir):
            raise OptionError(f"Hadoop cannot run jobs in {task.output_dir}. Name a folder without blanks or signs.")
        self._task, self._progress, self._workspace = task, progress, task.workspace
        # Over all the task's jobs.
        self._shuffled_bytes = 0

    def shard_size(self, corpus_bytes: int) -> int:
        return min(max(math.ceil(corpus_bytes / 4), _SMALLEST_SHARD), _LARGEST_SHARD)

    def prepare(self, assignments: list[Assignment], folder: str) -> list[Prepared]:
        from jobs.prepare_files import PrepareFiles

        files, staging = self._workspace.files, self._workspace.new_path("input")
        files.make_folder(staging)
        stems = [f"{folder}/{BY_DOCUMENT}-{number:07}" for number in range(len(assignments))]
        uploaded = zip(upload_inputs(assignments, staging, self._progress), stems, strict=True)
        manifest = (replace(assignment, stem=stem).to_line() for assignment, stem in uploaded)
        files.make_folder(folder)
        printed, _ = self._launch(PrepareFiles.of(), list(manifest), reducers=0)
        by_stem = dict(printed)
        return [Prepared(*by_stem[stem]) for stem in stems]

    def run(self, job: Job, inputs: list[str], folder: str) -> Outcome:
        self._workspace.files.make_folder(folder)
        if not inputs:
            return finish(job, [], {}, folder)
        sizes = dict(zip(inputs, self._workspace.sizes(inputs).values(), strict=True))
        plan = plan_job(job, sizes, self._task.shard_size, self._task.reducers)
        job = job.with_options(stem=f"{folder}/{job.part_name(inputs)}", buckets=plan.buckets)
        parts, counters = self._launch(job, map(json.dumps, plan.mappers), plan.reducers if job.shuffles() else 0)
        counters["shuffled_bytes"] = self._shuffled_bytes = self._shuffled_bytes + counters["shuffled_bytes"]
        return finish(job, sorted(parts), counters, folder)

    def _launch(self, job: Job, manifest: Iterable[str], reducers: int) -> tuple[list[Any], dict[str, int]]:
        """Run a mapper for each line. Returns the lines of JSON that the tasks printed, and the counters."""
        task, workspace, lines = self._task, self._workspace, list(manifest)
        self._progress.say("submitting")
        with workspace.files.create(input_path := workspace.new_path("manifest")) as file:
            file.write("".join(f"{line}\n" for line in lines).encode())
        archives = {"code": code_archive(workspace)}
        if user_code := user_code_archive(workspace, type(job).__module__):
            archives["user_code"] = user_code
        if task.environment_archive:
            archives["libraries"] = environment_archive(workspace, task.environment_archive)
        job.options.runner = "hadoop"
        options = job._runner_kwargs() | {
            "input_paths": [input_path],
            "output_dir": workspace.new_path("printed"),
            "hadoop_input_format": MANIFEST_FORMAT,
            "python_bin": task.python_bin or [sys.executable],
            "upload_archives": [f"{url}#{name}" for name, url in archives.items()],
            "cmdenv": {"PYTHONPATH": ":".join(archives)},
        }
        options["jobconf"] |= _jobconf(type(job).__name__, len(lines), reducers)
        with StreamingRunner(workspace, self._progress, **options) as runner:
            runner.run()
            return self._printed(options["output_dir"]), _totals(runner.counters())

    def _printed(self, folder: str) -> list[Any]:
        entries = self._workspace.files.children(folder)
        outputs = [entry.path for entry in entries if entry.size and base_name(entry.path).startswith("part-")]
        contents = in_threads(read_bytes, outputs, _REMOTE_THREADS)
        return [json.loads(line) for content in contents for line in content.splitlines()]


def _jobconf(name: str, mappers: int, reducers: int) -> dict[str, object]:
    settings: dict[str, object] = {
        "mapreduce.job.name": f"Improbable {name}",
        # The second step of a join would otherwise split even a tiny file in two.
        "mapreduce.job.maps": 1,
        "mapreduce.job.reduces": reducers,
        # Whatever the cluster's defaults: a line is a mapper's work, blocks are compressed already, and the driver
        # reads what the tasks print.
        "mapreduce.input.lineinputformat.linespermap": 1,
        "mapreduce.map.output.compress": "false",
        "mapreduce.output.fileoutputformat.compress": "false",
    }
    # A small job runs inside its application master, which saves starting a container for each task.
    one_container = {
        "mapreduce.job.ubertask.enable": "true",
        "yarn.app.mapreduce.am.resource.mb": 2048,
        "yarn.app.mapreduce.am.resource.cpu-vcores": "${mapreduce.map.cpu.vcores}",
    }
    return settings | one_container if mappers == 1 and reducers <= 1 else settings


def _totals(steps: list[dict[str, dict[str, int]]]) -> dict[str, int]:
    """Our own counters and a few of Hadoop's, over all the job's steps."""
    totals: Counter[str] = Counter()
    for groups in steps:
        hadoops = {name: value for group in groups.values() for name, value in group.items()}
        totals.update(groups.get(COUNTER_GROUP, {}))
        totals.update({ours: hadoops.get(name, 0) for ours, name in _KEPT_COUNTERS.items()})
    return dict(totals)
