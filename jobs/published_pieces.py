"""A result's rows → a file of its published lines for each mapper, and (path, size, crc32, has_quotes, best_rows)"""

import json
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
from zlib_ng.zlib_ng import crc32

from improbable.query.preview import BestRows
from improbable.results import Preview
from improbable.storage import spreadsheet
from improbable.storage.files import filesystem
from improbable.storage.schemas import columns, schema_of
from jobs.base.job import Job
from jobs.base.task_io import attempt_name


class PublishedPieces(Job):
    """Only for Hadoop. The side file holds the result's declaration, as JSON."""

    OUTPUT = columns(path=pa.string(), size=pa.int64(), crc32=pa.int64(), has_quotes=pa.bool_(), best_rows=pa.string())
    READS_ENCODED = True
    SIDE_FILES = ("declaration",)

    @cached_property
    def declared(self) -> dict[str, Any]:
        return json.loads(Path(self.options.declaration).read_bytes())

    @property
    def INPUTS(self) -> tuple[pa.Schema, ...]:  # type: ignore[override]
        return (schema_of(self.declared["columns"]),)

    def run_mapper(self, step_num: int = 0) -> None:
        best = self.declared["preview"] and BestRows(Preview(**self.declared["preview"]), self.INPUTS[0])
        path, size, checksum, has_quotes, number = f"{self.options.stem}-{attempt_name()}.tsv", 0, 0, False, 0
        with filesystem(path).create(path) as file:
            for number, batch, is_quoted, blocks in self._rendered():  # noqa: B007 - the last one orders the pieces
                for block in blocks:
                    size, checksum = size + file.write(block), crc32(block, checksum)
                has_quotes |= is_quoted
                if best:
                    best.add(batch)
        piece = path, size, checksum, has_quotes, json.dumps(best and best.found)
        self._emit(number, pa.record_batch([[each] for each in piece], schema=self.OUTPUT))

    def _rendered(self) -> Iterator[tuple[int, pa.RecordBatch, bool, list[memoryview]]]:
        def render(number: int, batch: pa.RecordBatch) -> tuple[int, pa.RecordBatch, bool, list[memoryview]]:
            is_quoted = spreadsheet.has_quotes([batch])
            return number, batch, is_quoted, list(spreadsheet.encode_tsv(batch, is_quoted))

        return self._io.map(render)


if __name__ == "__main__":
    PublishedPieces.run()
