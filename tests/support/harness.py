"""Running the real commands, as a user would."""

import io
import json
import os
import pty
import secrets
import signal
import socket
import subprocess
import sys
import time
from argparse import Namespace
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, field
from pathlib import Path

import fastavro
import pytest

from improbable.cli.commands import cat

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"
BIN = Path(sys.executable).parent
LOCAL_SCHEDULING = Path(__file__).with_name("luigi.cfg")
LAUNCHER = ROOT / "cluster" / "hadoop-cluster"

# The trigram article's worked example: its files, its texts by id, and its terms' counts.
WALKTHROUGH = {"d1.txt": "a b b c d e\na c d e f\n", "d2.txt": "b c e e f\nb b c d f\n"}
WALKTHROUGH_TEXTS = {name.removesuffix(".txt"): text for name, text in WALKTHROUGH.items()}
WALKTHROUGH_COUNTS = {"a": 2, "b": 5, "c": 4, "d": 3, "e": 4, "f": 3}
DOCUMENT_SCHEMA = {
    "type": "record",
    "name": "Document",
    "fields": [{"name": name, "type": ["string", "null"]} for name in ("id", "author", "title", "text")],
}


def shared(path):
    if not (SHARED / path).exists():
        pytest.skip(f"the shared corpora are not beside this checkout (no ../shared/{path})")
    return SHARED / path


def unavailable(reason):
    """A missing tool is a reason to skip on a user's machine, and a failure in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def write_avro(path, texts, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    records = ({"id": doc, "author": None, "title": None, "text": text} for doc, text in texts.items())
    with path.open("wb") as file:
        fastavro.writer(file, DOCUMENT_SCHEMA, records, **options)
    return path


def hdfs_folder():
    """A new output folder on the tests' cluster."""
    return f"hdfs:///tests/{secrets.token_hex(4)}"


def read_terminal(reader):
    """All that is written to a pseudo-terminal until its other end is closed."""
    shown = b""
    # Linux ends a terminal's output with an error.
    with suppress(OSError):
        while chunk := os.read(reader, 1 << 16):
            shown += chunk
    os.close(reader)
    return shown.decode().replace("\r\n", "\n")


def on_terminal(project, *arguments, **env):
    ours, theirs = pty.openpty()
    command = [BIN / "improbable", *map(str, arguments), "--output-dir", project.output]
    env = project.env | {"TERM": "xterm", "COLUMNS": "80", "NO_COLOR": "1"} | env
    with subprocess.Popen(command, cwd=project.folder, env=env, stdout=theirs) as process:
        os.close(theirs)
        shown = read_terminal(ours)
    assert process.returncode == 0
    return shown


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, seconds=60, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(pause)
    return value


def paused_while_reading(project, *command):
    """A run, stopped at a moment when it holds the folder and has not finished reading."""
    data = project.folder / "output/.improbable/data"
    before = set(data.glob("*"))
    run = project.start(*command, start_new_session=True)
    while not set(data.glob("scratch-*")) - before:
        assert run.poll() is None
    os.killpg(run.pid, signal.SIGSTOP)
    return run


@dataclass
class Project:
    """A corpus and an output folder, used from a folder that has no luigi.cfg."""

    folder: Path
    output: str = "output"
    env: dict = field(default_factory=lambda: dict(os.environ))
    options: tuple = ("--local-scheduler",)
    corpus: Path | str = ""

    def __post_init__(self):
        self.folder.mkdir(exist_ok=True)
        self.corpus = self.corpus or self.folder / "corpus"

    def write(self, files):
        write_files(self.corpus, files)
        return self

    def command(self, task, *options):
        """An option given here replaces the project's own, as a command refuses to be given both."""
        usual = []
        for word in ("--module", "workflows", "--corpus", self.corpus, "--output-dir", self.output, *self.options):
            if str(word).startswith("--"):
                is_replaced = any(str(each).partition("=")[0] == word.partition("=")[0] for each in options)
            usual += [] if is_replaced else [word]
        return list(map(str, [BIN / "luigi", task, *usual, *options]))

    def start(self, task, *options, **popen):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(self.command(task, *options), cwd=self.folder, env=self.env, **pipes | popen)

    def run(self, task, *options, status=0, **popen):
        return self._finish(self.command(task, *options), status, **popen)

    def improbable(self, *arguments, status=0):
        return self._finish([BIN / "improbable", *map(str, arguments), "--output-dir", self.output], status)

    def rows(self, stage):
        """What `improbable cat` prints. For a local folder it is called in this process, which saves half a second."""
        if "://" in str(self.output):
            printed = self.improbable("cat", stage, "--format", "jsonl").stdout.encode()
        else:
            with redirect_stdout(io.TextIOWrapper(io.BytesIO())) as stdout:
                cat.run(Namespace(stage=stage, format="jsonl", output_dir=str(self.folder / self.output)))
            printed = stdout.buffer.getvalue()
        lines = printed.decode().split("\n")[:-1]
        return json.loads(f"[{','.join(lines)}]")

    def table(self, stage):
        """In an order that does not depend on the engine."""
        return sorted(tuple(row.values()) for row in self.rows(stage))

    def receipt(self, stage):
        return json.loads((self.folder / self.output / f"{stage}.receipt.json").read_text())

    def _finish(self, command, status, **popen):
        done = subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True, text=True, **popen)
        assert done.returncode == status, done.stderr
        return done
