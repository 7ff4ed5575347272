"""Reading what runs have left in an output folder, on either engine."""

from collections.abc import Iterator
from itertools import chain
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import batch_of, codes_of, offsets_of, parent_indices_at
from improbable.errors import MissingInputError, OptionError
from improbable.storage import row_writer, streaming
from improbable.storage.files import absolute
from improbable.storage.parts import read_part
from improbable.storage.publishing import RESULT_STAGES, Publication, published
from improbable.storage.schemas import DOCUMENT_TERMS, STAGES, columns
from improbable.storage.workspace import Receipt, Workspace
from improbable.text.tokeniser import is_term

_LINES = columns(doc=pa.string(), terms=pa.string())


class Results:
    def __init__(self, output_dir: str) -> None:
        self.workspace = Workspace(absolute(output_dir))

    def public_receipt(self, stage: str) -> dict[str, Any]:
        receipt = Publication(self.workspace, stage).receipt()
        if not receipt:
            raise self._missing(stage)
        return receipt

    def receipt(self, stage: str, behind: Receipt | None = None) -> Receipt:
        """A stage as the latest successful run left it, or the version of it that `behind` was computed from."""
        if behind:
            fingerprint = behind.sources.get(stage)
        elif stage in RESULT_STAGES:
            fingerprint = self.public_receipt(stage)["fingerprint"]
        else:
            fingerprint = self.workspace.latest().get(stage)
        receipt = self.workspace.receipt(stage, fingerprint) if fingerprint else None
        if not receipt or not self.workspace.is_intact(receipt):
            raise self._missing(stage)
        return receipt

    def newest_first(self) -> list[Receipt]:
        """The published results, of which there is at least one."""
        public = published(self.workspace)
        stages = [stage for stage in RESULT_STAGES if stage in public]
        if not stages:
            raise self._never_run("result", "Everything")
        # A receipt's own time is in whole seconds, so two quick runs would tie.
        stages.sort(key=lambda stage: public[stage]["file"]["modified_ns"], reverse=True)
        return list(map(self.receipt, stages))

    def parts(self, receipt: Receipt) -> list[str]:
        return list(map(self.workspace.path, receipt.parts))

    def batches(self, receipt: Receipt, schema: pa.Schema | None = None) -> Iterator[pa.RecordBatch]:
        """In the stage's own columns, or in the leading ones that `schema` names."""
        return chain.from_iterable(read_part(part, schema or STAGES[receipt.stage]) for part in self.parts(receipt))

    def rows(self, stage: str) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
        """A stage as users see it. A result comes from its published file, which outlives the working folder."""
        if stage not in STAGES:
            raise OptionError(f"There is no stage {stage!r}. Choose one of {', '.join(STAGES)}.")
        if stage == "prepare_files":
            return _LINES, map(_by_line, self.batches(self.receipt(stage), DOCUMENT_TERMS))
        if stage not in RESULT_STAGES:
            return STAGES[stage], self.batches(self.receipt(stage))
        publication = Publication(self.workspace, stage)
        if not self.workspace.files.stat(publication.path):
            raise self._missing(stage)
        return STAGES[stage], _after_header(publication.open(), STAGES[stage])

    def _missing(self, stage: str) -> MissingInputError:
        task = task_of(stage)
        if stage in RESULT_STAGES and self.workspace.files.stat(Publication(self.workspace, stage).path):
            return MissingInputError(f"The working files behind {stage} are gone. Run {task} again to restore them.")
        return self._never_run(stage, task)

    def _never_run(self, wanted: str, task: str) -> MissingInputError:
        return MissingInputError(
            f"{self.workspace.output_dir} holds no {wanted}. Run `luigi --module workflows {task}` with this "
            "--output-dir, or name the folder that a run used."
        )


def task_of(stage: str) -> str:
    return stage.title().replace("_", "")


def _after_header(file: BinaryIO, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    with file:
        file.readline()
        yield from streaming.read_inputs(file, [schema])


def _by_line(documents: pa.RecordBatch) -> pa.RecordBatch:
    """One row for each line that has terms."""
    terms = documents["terms"]
    codes, vocabulary = codes_of(terms)
    in_line = is_term(vocabulary).take(codes)
    starts = np.flatnonzero(np.diff(in_line, prepend=False) & in_line)
    bounds = np.append((np.cumsum(in_line) - 1)[starts], in_line.sum())
    lines = pa.ListArray.from_arrays(bounds, pc.filter(terms.flatten(), in_line))
    return batch_of(
        _LINES, documents["doc"].take(parent_indices_at(offsets_of(terms), starts)), row_writer.blank_joined(lines)
    )
