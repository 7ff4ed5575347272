"""A result that has no declaration is published with its job's columns, and read by its receipt."""

import shutil
import subprocess

from harness import BIN, WALKTHROUGH, WALKTHROUGH_COUNTS

MODULE = """
from jobs.term_frequencies import TermFrequencies
from workflows import PrepareFiles
from workflows.base.result import Result

class Counts(Result):
    JOB = TermFrequencies

    def requires(self):
        return self.clone(PrepareFiles)
"""


def test_it_outlasts_the_working_folder(project):
    (project.write(WALKTHROUGH).folder / "mine.py").write_text(MODULE)
    command = [BIN / "luigi", "--module", "mine", "Counts", "--corpus", project.corpus, "--local-scheduler"]
    subprocess.run(command, cwd=project.folder, env=project.env | {"PYTHONPATH": "."}, check=True)
    (published,) = (project.folder / "output").glob("*.tsv")
    assert "a module of your own" in project.improbable("status").stdout
    shutil.rmtree(project.folder / "output" / ".improbable")
    assert dict(project.table(published.stem)) == WALKTHROUGH_COUNTS
