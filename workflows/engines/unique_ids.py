"""No two documents may share an id. The check runs on the driver, as a job of the embedded engine."""

from pathlib import Path

import pyarrow.compute as pc

from improbable.errors import UserError, place
from improbable.storage.parts import ARROW_SUFFIX, read_part, write_part
from improbable.storage.schemas import PLACES
from jobs.repeated_ids import RepeatedIds
from workflows.engines.embedded import EmbeddedEngine


def check_unique_ids(parts: list[str], scratch: Path) -> None:
    if not parts[0].endswith(ARROW_SUFFIX):
        batches, parts = (batch for part in list(parts) for batch in read_part(part, PLACES)), []
        for batch in batches:
            parts.append(f"{scratch}/{len(parts)}{ARROW_SUFFIX}")
            write_part(parts[-1], batch)
    repeats = EmbeddedEngine().run(RepeatedIds.of(), parts, f"{scratch}/repeats")
    if not repeats.parts:
        return
    repeated = min(pc.min(ids["id"]).as_py() for part in repeats.parts for ids in read_part(part, RepeatedIds.OUTPUT))
    holders = (
        batch.filter(pc.equal(batch["doc"], repeated))[:2] for part in parts for batch in read_part(part, PLACES)
    )
    first, second, *_ = sorted((row["file"], row["record"]) for batch in holders for row in batch.to_pylist())
    others = f" {repeats.counts['rows'] - 1:,} more ids repeat." if repeats.counts["rows"] > 1 else ""
    raise UserError(
        f"Two documents have the id {repeated!r}: {place(*first)} and {place(*second)}.{others} "
        "Remove or rename one, or name another field with --id-field."
    )
