"""Installed from a wheel into a new environment, and run from another folder."""

import os
import subprocess
import sys

import pytest
from harness import ROOT, WALKTHROUGH, write_files

pytestmark = pytest.mark.trial

PYTHONS = os.environ.get("IMPROBABLE_TEST_PYTHONS", "").split()


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


@pytest.mark.skipif(not PYTHONS, reason="it downloads packages; list interpreters in IMPROBABLE_TEST_PYTHONS to run it")
@pytest.mark.parametrize("python", PYTHONS or [None])
def test_everything_runs(python, wheel, tmp_path):
    subprocess.run([python, "-m", "venv", tmp_path / "env"], check=True)
    write_files(tmp_path / "corpus", WALKTHROUGH)

    def run(command, *arguments):
        return subprocess.run(
            [tmp_path / "env/bin" / command, *arguments], cwd=tmp_path, capture_output=True, text=True
        )

    installed = run("pip", "install", "--no-compile", "--constraint", ROOT / "constraints.txt", wheel)
    assert installed.returncode == 0, installed.stderr
    everything = ("luigi", "--module", "workflows", "Everything", "--local-scheduler")
    done = run(*everything, "--corpus", "corpus", "--workers", "2", "--shard-size", "1")
    assert (done.returncode, done.stderr) == (0, "")
    assert "\ta c d\n" in run("improbable", "cat", "least_frequent_trigrams").stdout
    assert (tmp_path / "output/report/index.html").exists()
    assert run(*everything).returncode == 3
