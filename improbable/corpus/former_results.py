"""What earlier runs published in folders that now lie in the corpus. The user's own files beside it are still read."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from improbable.report.site import Site
from improbable.results import RESULTS
from improbable.storage.publishing import REPORT_STAGE, Publication
from improbable.storage.workspace import Workspace

_ENDINGS = (".tsv", ".json", ".html", ".js", ".css")
_MAY_BE_OURS = re.compile(
    rf"(.*)/(?:(?:{'|'.join((*RESULTS, REPORT_STAGE))})\.(?:tsv|receipt\.json)"
    rf"|{REPORT_STAGE}/(?:index\.html|data-[0-9a-f]{{16}}/[^/]+))",
    re.DOTALL,
)


def published_among(paths: Iterable[str]) -> set[str]:
    folders = {found[1] for path in paths if path.endswith(_ENDINGS) and (found := _MAY_BE_OURS.fullmatch(path))}
    return {path for folder in folders for path in own_paths(Workspace(folder))}


def own_paths(workspace: Workspace) -> Iterator[str]:
    """The published files, and the folders that hold nothing else."""
    for stage in (*RESULTS, REPORT_STAGE):
        publication = Publication(workspace, stage)
        # What may not be opened is left for the reader to report.
        with suppress(OSError):
            if publication.is_ours():
                yield publication.receipt_path
            if stage == REPORT_STAGE:
                yield from Site(publication).own_paths()
            elif publication.is_ours():
                yield publication.path
