"""Publishing a large result without passing it through the driver: mappers write pieces, and HDFS joins them."""

import json
import shutil
import subprocess
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

from zlib_ng.zlib_ng import crc32, crc32_combine

from improbable.query.preview import BestRows
from improbable.results import Declaration
from improbable.storage import spreadsheet
from improbable.storage.files import filesystem
from improbable.storage.parts import read_part
from improbable.storage.publishing import Publication
from improbable.storage.schemas import schema_of
from jobs.published_pieces import PublishedPieces
from workflows.engines import Engine, yarn

_COPY_BYTES = 4 << 20


def publish_in_parallel(
    engine: Engine, publication: Publication, parts: list[str], declared: Declaration, receipt: dict[str, Any]
) -> None:
    folder = publication.workspace.new_path("pieces")
    with tempfile.TemporaryDirectory(prefix="improbable-") as scratch:
        (declaration := Path(scratch, "declaration.json")).write_text(json.dumps(asdict(declared)))
        listed = engine.run(PublishedPieces.of(declaration=declaration), parts, folder).parts
    pieces = [row for part in listed for batch in read_part(part, PublishedPieces.OUTPUT) for row in batch.to_pylist()]

    header = spreadsheet.header(list(declared.columns), "\t", any(piece["has_quotes"] for piece in pieces)).encode()
    best, checksum = declared.preview and BestRows(declared.preview, schema_of(declared.columns)), crc32(header)
    for piece in pieces:
        checksum = crc32_combine(checksum, piece["crc32"], piece["size"])
        if best:
            best.merge(json.loads(piece["best_rows"]))
    _join(draft := f"{folder}/whole.tsv", header, [piece["path"] for piece in pieces])
    publication.put_in_place(draft, checksum, receipt | {"preview": best and best.result()})


def _join(path: str, header: bytes, pieces: list[str]) -> None:
    """HDFS does it by relinking blocks. Before Hadoop 3.3.1 and in an encryption zone it cannot, so they are copied."""
    files = filesystem(path)
    with files.create(path) as file:
        file.write(header)
    concat = [yarn.find_command("hadoop"), "fs", "-concat", path, *pieces]
    if subprocess.run(concat, stdin=subprocess.DEVNULL, capture_output=True).returncode:
        with files.create(path) as file:
            file.write(header)
            for piece in pieces:
                with files.open(piece) as source:
                    shutil.copyfileobj(source, file, _COPY_BYTES)
