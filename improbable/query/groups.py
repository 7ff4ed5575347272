"""The groups of a run of DistinctivePhrases: their sizes, their phrases in passages, and their typical documents."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import batch_of, codes_of, concat, mask_of, offsets_of, parent_indices, parent_indices_at
from improbable.arrays.top_k import PrunedBuffer, top_k_sorted
from improbable.distinctive import memberships
from improbable.distinctive.grouping import SUBCORPORA_FILE
from improbable.distinctive.schemas import EXPLAINED, SUBCORPORA
from improbable.errors import MissingInputError
from improbable.metadata.groups import nearest
from improbable.phrases.schemas import of_candidates
from improbable.phrases.spellings import phrases_at
from improbable.query import selection
from improbable.query.as_written import find_as_written
from improbable.query.passages import passage_of, with_passages
from improbable.query.results import Results
from improbable.query.texts import Texts
from improbable.readers.fields import fold
from improbable.runtime.parallel import in_threads
from improbable.storage.parts import read_part
from improbable.storage.schemas import columns
from improbable.storage.workspace import Outcome, Receipt

MOST_PHRASES, MOST_TYPICAL = 50, 5

# `phrase` is as the document spells it. `terms` is the document's length, and `weight` the share of it that is its own.
OCCURRENCES = columns(
    key=pa.string(),
    doc=pa.string(),
    groups=pa.list_(pa.string()),
    tf=pa.int32(),
    phrase=pa.string(),
    terms=pa.int64(),
    weight=pa.float64(),
)
_TYPICAL = columns(group=pa.string(), score=pa.float64(), doc=pa.string())
_EXAMPLES = columns(row=pa.int64(), score=pa.float64(), doc=pa.string(), phrase=pa.string())
_MOST_NAMES_SEARCHED = 20_000


class Profile(NamedTuple):
    # Rows of EXPLAINED by rank, each with a `passage` and the `doc` that it is from.
    phrases: list[dict[str, Any]]
    # Best first, each with the share of the group's phrases that it has, weighted by their scores.
    typical: list[tuple[str, float]]


class Groups:
    def __init__(self, results: Results, receipt: Receipt) -> None:
        self.results, self.receipt = results, receipt
        self._table_path = results.workspace.path(next(e for e in receipt.attachments if e.endswith(SUBCORPORA_FILE)))

    @classmethod
    def of_outcome(cls, results: Results, receipt: Receipt, outcome: Outcome) -> Self:
        """For another comparison of the documents behind `receipt`."""
        parts, attachments = map(results.workspace.sizes, (outcome.parts, outcome.attachments))
        return cls(results, replace(receipt, parts=parts, attachments=attachments, counts=outcome.counts))

    @cached_property
    def subcorpora(self) -> pa.RecordBatch:
        return next(read_part(self._table_path, SUBCORPORA))

    def sizes(self) -> pa.RecordBatch:
        """(group, documents, terms) for every group, by name."""
        codes, names = codes_of(self.subcorpora["group"])
        sums = (np.bincount(codes, self.subcorpora[name]).astype(np.int64) for name in ("group_documents", "size"))
        return pa.record_batch([names, *sums], names=["group", "documents", "terms"]).sort_by("group")

    def name_of(self, asked: str) -> str:
        """The group that is so called, or else the only one that differs in its capitals."""
        names = pc.unique(self.subcorpora["group"])
        if pc.equal(names, asked).true_count:
            return asked
        if len(alike := names.filter(pc.equal(pc.utf8_lower(names), fold(asked)))) == 1:
            return str(alike[0].as_py())
        by = f"by {self.receipt.settings['group_by']}" if self.receipt.settings["group_by"] else "without --group-by"
        advice = nearest(asked, names[:_MOST_NAMES_SEARCHED].to_pylist())
        raise MissingInputError(f"DistinctivePhrases was run {by}, and has no group {asked!r}. {advice}")

    def phrases(self, names: Sequence[str] | None = None) -> pa.RecordBatch:
        """Rows of EXPLAINED. A group's are together, and by rank."""
        if names is not None:
            return selection.select(self.results, self.receipt, "group", names, EXPLAINED)
        return concat([pa.RecordBatch.from_pylist([], EXPLAINED), *self.results.batches(self.receipt, EXPLAINED)])

    def occurrences(self, keys: pa.Array) -> Iterator[pa.RecordBatch]:
        """A row for each of these phrases in each document that has it, in any group or none. No text is read."""

        def in_part(part: str) -> pa.RecordBatch:
            (found,) = read_part(part, of_candidates("doc", "key", "tokens", "tf"))
            members = self.memberships_of(found)
            codes, known = codes_of(found["key"])
            rows = np.flatnonzero(mask_of(pc.is_in(known, keys)).take(codes))
            docs = members.select(["doc", "groups", "terms", "weight"])
            doc, groups, *sizes = docs.take(parent_indices_at(offsets_of(found["key"]), rows)).columns
            own = found["tf"].flatten().take(rows), phrases_at(found["tokens"].flatten(), rows)
            return batch_of(OCCURRENCES, known.take(codes.take(rows)), doc, groups, *own, *sizes)

        return in_threads(in_part, self.candidate_parts)

    def profiles(self, names: Sequence[str] | None = None) -> dict[str, Profile]:
        """Of these groups, or of all, in one pass. A group with no phrase has none."""
        phrases = self.phrases(names)
        phrases = phrases.filter(pc.less_equal(phrases["rank"], MOST_PHRASES))
        typical, examples = self._best_documents(phrases)
        rows = phrases.to_pylist()
        found: dict[str, Profile] = {}
        for row in rows:
            found.setdefault(row["group"], Profile([], [])).phrases.append(row)
        for group, score, doc in zip(*typical.to_pydict().values(), strict=True):
            found[group].typical.append((doc, score))
        prepared = self.results.receipt("prepare_files", self.receipt)
        for documents in selection.documents(self.results, prepared, pc.unique(examples["doc"]).to_pylist()):
            places = pc.index_in(examples["doc"], documents["doc"])
            own, texts, places = examples.filter(places.is_valid()), Texts(documents), places.drop_null().to_numpy()
            spans = find_as_written(texts, places, own["phrase"])
            placed = with_passages(pa.record_batch({"row": places}), texts, *spans)
            for example, offsets in zip(own.to_pylist(), placed.to_pylist(), strict=True):
                rows[example["row"]] |= {"doc": example["doc"], "passage": passage_of(texts, offsets)}
        return found

    @cached_property
    def candidate_parts(self) -> list[str]:
        return self.results.parts(self.results.candidates(self.receipt))

    def memberships_of(self, candidates: pa.RecordBatch) -> pa.RecordBatch:
        return memberships.read(self._table_path.rpartition("/")[0], candidates["doc"])

    def _best_documents(self, phrases: pa.RecordBatch) -> tuple[pa.RecordBatch, pa.RecordBatch]:
        """Each group's typical documents, and for each phrase a document of its group that makes much of it."""
        (codes, names), scores = codes_of(phrases["group"]), phrases["score"].to_numpy()
        shares = scores / np.bincount(codes, scores).take(codes)
        usual_terms = phrases["size"].to_numpy() / phrases["group_documents"].to_numpy()
        listed = pc.binary_join_element_wise(phrases["key"], names.take(codes), "\n")
        typical = PrunedBuffer(_TYPICAL, lambda rows: _first(rows, MOST_TYPICAL))
        examples = PrunedBuffer(_EXAMPLES, lambda rows: _first(rows, 1))
        for batch in self.occurrences(phrases["key"]):
            groups, batch = batch["groups"].flatten(), batch.take(parent_indices(offsets_of(batch["groups"])))
            rows = pc.index_in(pc.binary_join_element_wise(batch["key"], groups, "\n"), listed)
            batch, rows = batch.filter(rows.is_valid()), rows.drop_null().to_numpy().astype(np.int64)
            # As in BM25: repeats add less and less, and a longer document needs more of them.
            tf, lengths = batch["tf"].to_numpy(), batch["terms"].to_numpy() / usual_terms.take(rows)
            strengths = batch["weight"].to_numpy() * tf / (tf + 0.25 * (1 + lengths))
            is_spelt_alike = mask_of(pc.equal(batch["phrase"], phrases["phrase"].take(rows)))
            examples.add(batch_of(_EXAMPLES, rows, strengths + is_spelt_alike, batch["doc"], batch["phrase"]))
            each = pa.table([names.take(codes.take(rows)), strengths * shares.take(rows), batch["doc"]], _TYPICAL.names)
            summed = each.group_by(["group", "doc"], use_threads=False).aggregate([("score", "sum")])
            for part in summed.select(["group", "score_sum", "doc"]).to_batches():
                typical.add(batch_of(_TYPICAL, *part.columns))
        return typical.result(), examples.result()


def _first(rows: pa.RecordBatch, count: int) -> pa.RecordBatch:
    """The rows with the highest scores, for each value of the first column."""
    rows = rows.sort_by([(rows.schema.names[0], "ascending"), ("score", "descending"), ("doc", "ascending")])
    return rows.filter(top_k_sorted(codes_of(rows.column(0))[0], count)[0])
