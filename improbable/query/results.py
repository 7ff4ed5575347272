"""Reading what runs have left in an output folder, on either engine."""

from collections.abc import Iterator
from itertools import chain
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import batch_of, codes_of, offsets_of, parent_indices_at
from improbable.errors import MissingInputError, OptionError
from improbable.phrases.schemas import CANDIDATES
from improbable.phrases.spellings import phrases_at
from improbable.results import RESULTS, WITHOUT_ROWS
from improbable.storage import row_writer, spreadsheet, streaming
from improbable.storage.files import absolute
from improbable.storage.parts import read_part
from improbable.storage.publishing import Publication, published
from improbable.storage.schemas import DOCUMENT_TERMS, STAGES, columns, schema_of, types_of
from improbable.storage.workspace import Receipt, Workspace
from improbable.text.tokeniser import is_term

_LINES = columns(doc=pa.string(), terms=pa.string())


class Results:
    def __init__(self, output_dir: str) -> None:
        self.workspace = Workspace(absolute(output_dir))

    def public_receipt(self, stage: str) -> dict[str, Any]:
        receipt = self._publication(stage).receipt()
        if not receipt:
            raise self._missing(stage)
        return receipt

    def receipt(self, stage: str, behind: Receipt | None = None) -> Receipt:
        """A stage as the latest successful run left it, or the version of it that `behind` was computed from."""
        if behind:
            fingerprint = behind.sources.get(stage)
        elif self.is_result(stage):
            fingerprint = self.public_receipt(stage)["fingerprint"]
        else:
            fingerprint = self.workspace.latest().get(stage)
        receipt = self.workspace.receipt(stage, fingerprint) if fingerprint else None
        if not receipt or not self.workspace.is_intact(receipt):
            raise self._missing(stage)
        return receipt

    def latest_from(self, prepared: Receipt, stage: str) -> Receipt | None:
        """A stage as the latest successful run left it, if that was computed from these prepared documents."""
        fingerprint = self.workspace.latest().get(stage)
        receipt = self.workspace.receipt(stage, fingerprint) if fingerprint else None
        return receipt if receipt and receipt.sources["prepare_files"] == prepared.fingerprint else None

    def newest_first(self) -> list[Receipt]:
        """The published results, of which there is at least one. Those of the latest run's corpus lead."""
        public = published(self.workspace)
        stages = [stage for stage in RESULTS if stage in public]
        if not stages:
            raise self._never_run("result", "Everything")
        # A receipt's own time is in whole seconds, so two quick runs would tie.
        stages.sort(key=lambda stage: public[stage]["file"]["modified_ns"], reverse=True)
        # A run that found its result up to date left the file's time as it was.
        return sorted(map(self.receipt, stages), key=self.is_of_latest_corpus, reverse=True)

    def is_of_latest_corpus(self, receipt: Receipt) -> bool:
        """Whether the latest successful run, if there was one, read the same documents."""
        return self.workspace.latest().get("prepare_files") in (None, receipt.sources["prepare_files"])

    def parts(self, receipt: Receipt) -> list[str]:
        return list(map(self.workspace.path, receipt.parts))

    def batches(self, receipt: Receipt, schema: pa.Schema | None = None) -> Iterator[pa.RecordBatch]:
        """In the stage's own columns, or in the leading ones that `schema` names."""
        return chain.from_iterable(read_part(part, schema or _schema(receipt)) for part in self.parts(receipt))

    def rows(self, stage: str) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
        """A stage as users see it. A result comes from its published file, which outlives the working folder."""
        if self.is_result(stage):
            return self._published_rows(stage)
        stages = [each for each in STAGES | self.workspace.latest() if each not in WITHOUT_ROWS]
        if stage not in stages:
            raise OptionError(f"There is no stage {stage!r} with rows. Choose one of {', '.join(stages)}.")
        if stage == "prepare_files":
            return _LINES, map(_by_line, self.batches(self.receipt(stage), DOCUMENT_TERMS))
        if stage == "phrase_candidates":
            nothing = pa.RecordBatch.from_pylist([], CANDIDATES)
            return _with_phrases(nothing).schema, map(_with_phrases, self.batches(self.candidates()))
        receipt = self.receipt(stage)
        return _schema(receipt), self.batches(receipt)

    def candidates(self, behind: Receipt | None = None) -> Receipt:
        receipt = self.receipt("phrase_candidates", behind)
        if receipt.columns != types_of(CANDIDATES):
            raise MissingInputError(
                f"The phrases in {self.workspace.output_dir} are an earlier version's. Run their task again."
            )
        return receipt

    def is_result(self, stage: str) -> bool:
        """One of ours, or one that a user's own task has published."""
        return stage in RESULTS or (stage not in STAGES and "columns" in (self._publication(stage).receipt() or {}))

    def _publication(self, stage: str) -> Publication:
        return Publication(self.workspace, stage)

    def _published_rows(self, stage: str) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
        publication = self._publication(stage)
        if not self.workspace.files.stat(publication.path):
            raise self._missing(stage)
        file, receipt = publication.open_with_receipt()
        types = types_of(STAGES.get(stage, pa.schema([]))) | receipt.get("columns", {})
        schema = schema_of({name: types.get(name, "string") for name in spreadsheet.read_header(file)})
        return schema, _rest_of(file, schema, receipt.get("format") == 1)

    def _missing(self, stage: str) -> MissingInputError:
        task = task_of(stage)
        if self.is_result(stage) and self.workspace.files.stat(self._publication(stage).path):
            return MissingInputError(f"The working files behind {stage} are gone. Run {task} again to restore them.")
        return self._never_run(stage, task)

    def _never_run(self, wanted: str, task: str) -> MissingInputError:
        return MissingInputError(
            f"{self.workspace.output_dir} holds no {wanted}. Run `luigi --module workflows {task}` with this "
            "--output-dir, or name the folder that a run used."
        )


def task_of(stage: str) -> str:
    return stage.title().replace("_", "")


def _schema(receipt: Receipt) -> pa.Schema:
    return STAGES.get(receipt.stage) or schema_of(receipt.columns)


def _rest_of(file: BinaryIO, schema: pa.Schema, is_format_1: bool) -> Iterator[pa.RecordBatch]:
    with file:
        yield from streaming.read_inputs(file, [schema]) if is_format_1 else spreadsheet.read_tsv(file, schema)


def _with_phrases(candidates: pa.RecordBatch) -> pa.RecordBatch:
    tokens = candidates["tokens"].flatten()
    phrases = pa.ListArray.from_arrays(offsets_of(candidates["tokens"]), phrases_at(tokens, np.arange(len(tokens))))
    return candidates.set_column(CANDIDATES.get_field_index("tokens"), "phrase", phrases)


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
