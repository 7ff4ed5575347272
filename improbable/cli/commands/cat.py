"""Print a stage."""

import shutil
import sys
from argparse import Namespace

from improbable.storage.files import absolute
from improbable.storage.publishing import RESULT_STAGES, Publication
from improbable.storage.workspace import Workspace


def run(arguments: Namespace) -> None:
    workspace = Workspace(absolute(arguments.output_dir))
    published = Publication(workspace, arguments.stage)
    if arguments.format == "tsv" and arguments.stage in RESULT_STAGES and workspace.files.stat(published.path):
        with published.open() as file:
            shutil.copyfileobj(file, sys.stdout.buffer, 1 << 20)
        return
    from improbable.query.results import Results
    from improbable.storage import formats

    formats.write(sys.stdout.buffer, arguments.format, *Results(arguments.output_dir).rows(arguments.stage))
