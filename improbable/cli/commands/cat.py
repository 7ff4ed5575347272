"""Print a stage."""

import shutil
from argparse import Namespace

from improbable.cli.terminal import data_stream
from improbable.storage.files import absolute
from improbable.storage.publishing import Publication
from improbable.storage.workspace import Workspace


def run(arguments: Namespace) -> None:
    publication = Publication(Workspace(absolute(arguments.output_dir)), arguments.stage)
    if (
        arguments.format == "tsv"
        and publication.path.endswith(".tsv")
        and publication.workspace.files.stat(publication.path)
    ):
        file, receipt = publication.open_with_receipt()
        with file:
            # The file is then just what is wanted, and Arrow need not be loaded.
            if "columns" in receipt:
                shutil.copyfileobj(file, data_stream(), 1 << 20)
                return
    from improbable.query.results import Results
    from improbable.storage import formats

    results = Results(arguments.output_dir)
    schema, batches = results.rows(arguments.stage)
    again = results.rows(arguments.stage)[1] if arguments.format == "tsv" else None
    formats.write(data_stream(), arguments.format, schema, batches, again)
