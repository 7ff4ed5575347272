"""The archive holds every library that a task may import, also one that a reader imports only when it is used."""

import ast
import subprocess
import sys

import pytest
from harness import BIN, ROOT


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


@pytest.mark.trial
def test_a_bare_python_imports_all_that_jobs_and_readers_do(tmp_path):
    subprocess.run([BIN / "improbable", "pack", "libraries.tar.gz"], cwd=tmp_path, check=True)
    subprocess.run(["tar", "-xf", "libraries.tar.gz"], cwd=tmp_path, check=True)
    folders = ["jobs", "improbable/readers", "improbable/text", "improbable/phrases"]
    modules = {name for folder in folders for path in (ROOT / folder).rglob("*.py") for name in imported_by(path)}
    script = f"import {', '.join(sorted(modules))}, distutils; print(distutils.__file__)"
    env = {"PYTHONPATH": f"{tmp_path}:{ROOT}"}
    done = subprocess.run([sys.executable, "-S", "-c", script], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith(str(tmp_path))
