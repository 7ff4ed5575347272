"""No two documents may share an id. The check is a job, which the driver runs itself where that is quicker."""

from pathlib import Path

import pyarrow.compute as pc

from improbable.errors import UserError, place
from improbable.storage.parts import read_part
from improbable.storage.schemas import PLACES
from improbable.storage.workspace import Outcome, Workspace
from jobs.repeated_ids import RepeatedIds
from workflows.engines import Engine
from workflows.engines.embedded import EmbeddedEngine

# The driver checks this many in about the time that a cluster takes to start a job.
_MOST_IDS, _MOST_PARTS = 20_000_000, 1000


def find_repeated_ids(parts: list[str], documents: int, engine: Engine, workspace: Workspace, scratch: Path) -> Outcome:
    """Parts that hold each id that repeats, once."""
    if documents > _MOST_IDS or len(parts) > _MOST_PARTS:
        return engine.run(RepeatedIds.of(), parts, workspace.new_path("repeats"))
    return EmbeddedEngine().run(RepeatedIds.of(), parts, f"{scratch}/repeats")


def repeated_id_error(parts: list[str], repeats: Outcome) -> UserError:
    repeated = min(pc.min(ids["id"]).as_py() for part in repeats.parts for ids in read_part(part, RepeatedIds.OUTPUT))
    holders = (
        batch.filter(pc.equal(batch["doc"], repeated))[:2] for part in parts for batch in read_part(part, PLACES)
    )
    first, second, *_ = sorted((row["file"], row["record"]) for batch in holders for row in batch.to_pylist())
    others = f" {repeats.counts['rows'] - 1:,} more ids repeat." if repeats.counts["rows"] > 1 else ""
    return UserError(
        f"Two documents have the id {repeated!r}: {place(*first)} and {place(*second)}.{others} "
        "Remove or rename one, name another field with --id-field, or choose with --repeated-ids first or last."
    )
