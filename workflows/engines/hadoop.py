"""Running a job as a Hadoop Streaming job on YARN, with its parts on HDFS."""

import json
import math
import re
import sys
from dataclasses import replace

from improbable.corpus.assignment import Assignment
from improbable.errors import OptionError
from improbable.runtime.console import Progress
from improbable.storage.files import read_bytes
from improbable.storage.workspace import Outcome
from jobs.base.shapes import COUNTER_GROUP, Job
from workflows.base.task import CorpusTask
from workflows.engines import Prepared, finish
from workflows.engines.streaming_runner import StreamingRunner
from workflows.engines.uploads import code_archive, environment_archive, upload_inputs

# Hadoop reads commas, blanks and wildcards in a job's paths as syntax.
_PLAIN_URL = re.compile(r"hdfs://[\w.:-]*/[\w./=@+-]*")
_SMALLEST_SHARD, _LARGEST_SHARD = 16 << 20, 128 << 20
_BYTES_FOR_EACH_MAPPER = 256 << 20
_BYTES_FOR_EACH_REDUCER = 512 << 20
_BYTES_FOR_ONE_CONTAINER = 16 << 20
_COMBINED_INPUT = "org.apache.hadoop.mapred.lib.CombineTextInputFormat"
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
        notes = self._workspace.new_path("ids")
        for each in (staging, notes):
            files.make_folder(each)
        with files.create(f"{staging}/assignments") as manifest:
            for number, assignment in enumerate(upload_inputs(assignments, staging, self._progress)):
                manifest.write(replace(assignment, notes=f"{notes}/{number}").to_line().encode() + b"\n")
        size = sum(member.size for each in assignments for member in each.members)
        # Two attempts at once would write the same notes.
        settings = _for_size(size) | {"mapreduce.map.speculative": "false"}
        self._launch(PrepareFiles.of(), [f"{staging}/assignments"], folder, settings)
        told = [json.loads(read_bytes(f"{notes}/{number}.json")) for number in range(len(assignments))]
        return [
            Prepared(
                [f"{folder}/part-{note['task']:05}"], note["documents"], note["skipped"], [f"{notes}/{number}.ids"]
            )
            for number, note in enumerate(told)
        ]

    def run(self, job: Job, inputs: list[str], folder: str) -> Outcome:
        counters: dict[str, int] = {}
        if inputs:
            size = sum(self._workspace.sizes(inputs).values())
            settings = _for_size(size)
            settings["mapreduce.input.fileinputformat.split.maxsize"] = self._task.shard_size or _BYTES_FOR_EACH_MAPPER
            if job.SORTED_COLUMNS:
                settings["mapreduce.job.reduces"] = (
                    self._task.reducers or math.ceil(size / _BYTES_FOR_EACH_REDUCER) or 1
                )
            counters = self._launch(job, inputs, folder, settings)
            counters["shuffled_bytes"] = self._shuffled_bytes = self._shuffled_bytes + counters["shuffled_bytes"]
        files = self._workspace.files
        parts = sorted(
            each.path for each in files.children(folder) if each.size and "/part-" in each.path[len(folder) :]
        )
        return finish(job, parts, counters, f"{folder}/part-driver")

    def _launch(self, job: Job, inputs: list[str], folder: str, settings: dict[str, object]) -> dict[str, int]:
        task, workspace = self._task, self._workspace
        self._progress.say("submitting")
        archives = {"code": code_archive(workspace)}
        if task.environment_archive:
            archives["libraries"] = environment_archive(workspace, task.environment_archive)
        job.options.runner = "hadoop"
        options = job._runner_kwargs() | {
            "input_paths": inputs,
            "output_dir": folder,
            "hadoop_input_format": job.hadoop_input_format() or _COMBINED_INPUT,
            "python_bin": task.python_bin or [sys.executable],
            "upload_archives": [f"{url}#{name}" for name, url in archives.items()],
            "cmdenv": {"PYTHONPATH": ":".join(archives)},
        }
        options["jobconf"] |= settings | {
            "mapreduce.job.name": f"Improbable {type(job).__name__}",
            # Whatever the cluster's default, the driver reads parts as plain text.
            "mapreduce.output.fileoutputformat.compress": "false",
        }
        with StreamingRunner(workspace, self._progress, **options) as runner:
            runner.run()
            (counters,) = runner.counters()
        hadoops = {name: value for group in counters.values() for name, value in group.items()}
        return counters.get(COUNTER_GROUP, {}) | {ours: hadoops.get(name, 0) for ours, name in _KEPT_COUNTERS.items()}


def _for_size(input_bytes: int) -> dict[str, object]:
    """A small job runs inside its application master, which saves starting a container for each task."""
    one_container = {"mapreduce.job.ubertask.enable": "true", "yarn.app.mapreduce.am.resource.mb": 2048}
    return one_container if input_bytes < _BYTES_FOR_ONE_CONTAINER else {}
