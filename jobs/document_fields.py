"""(doc, terms, title, metadata, file) → (doc, title, author, date, terms, file, further fields...)"""

import json
import re
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import batch_of, codes_of, offsets_of
from improbable.arrays.string_index import StringIndex
from improbable.metadata.dates import read_dates
from improbable.metadata.schemas import FIELDS, counter_of
from improbable.metadata.stored_fields import StoredFields, first_filled, is_filled, lists_of
from improbable.readers.fields import fold
from improbable.readers.metadata import LONGEST_VALUE
from improbable.storage.arrow_file import read_batch
from improbable.storage.schemas import PREPARED, schema_of
from improbable.text.tokeniser import LINE_END
from jobs.base.shapes import MapJob

Lookup = Callable[[str], pa.ListArray]


class Request(NamedTuple):
    # The fields that were read as the id, the title and the author; and each further column's field.
    named: Mapping[str, str] = {}
    kept: Mapping[str, str] = {}
    id_pattern: str = ""
    date_field: str = ""
    date_format: str = ""


class DocumentFields(MapJob):
    """The user's table beats the id's pattern, and that beats what the document says of itself."""

    INPUTS = (pa.schema(list(PREPARED)[:5]),)
    OPTIONS: ClassVar = {"order": ""}
    # The request is a file because Hadoop Streaming would mangle a pattern's quotes and backslashes in a command.
    SIDE_FILES = ("request", "table")

    @cached_property
    def request(self) -> Request:
        return Request(*json.loads(Path(self.options.request).read_text())) if self.options.request else Request()

    @cached_property
    def OUTPUT(self) -> pa.Schema:
        return schema_of(FIELDS | dict.fromkeys(self.request.kept, "string[]"))

    def map_batch(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        stored, named = StoredFields(batch["metadata"]), self.request.named
        given = [*self._from_table(batch["doc"]), *self._from_ids(batch["doc"])]
        own = {"id": lists_of(batch["doc"]), "title": lists_of(batch["title"]), "author": stored.stated("author")}
        read_as = {fold(path): own[role] for role, path in named.items()}

        def from_user(*paths: str) -> list[pa.ListArray]:
            return [look_up(path) for look_up in given for path in dict.fromkeys(filter(None, paths))]

        def field(path: str) -> pa.ListArray:
            own_values = read_as[fold(path)] if fold(path) in read_as else stored.values(path)
            values = first_filled([*from_user(path), own_values], len(batch))
            self.count(counter_of(path), is_filled(values).sum())
            self.count("cut", pc.greater(pc.utf8_length(values.flatten()), LONGEST_VALUE).true_count)
            return values

        title, author = (
            first_filled([*from_user(named.get(role, ""), role), own[role]], len(batch)) for role in ("title", "author")
        )
        dates = [*from_user(self.request.date_field, "date"), field(self.request.date_field or "date")]
        date, unread = self._dates(first_filled([*dates, stored.stated("date")], len(batch)))
        further = map(field, self.request.kept.values())
        title, terms = pc.binary_join(title, ", "), _term_counts(batch["terms"])
        return batch_of(self.OUTPUT, batch["doc"], title, author, date, terms, batch["file"], unread, *further)

    def _dates(self, lists: pa.ListArray) -> tuple[pa.Array, pa.Array]:
        written = pc.binary_join(pc.list_slice(lists, 0, 1), "")
        dates, orders = read_dates(written, self.request.date_format, self.options.order)
        unread = pc.if_else(pc.equal(dates, ""), written, "")
        totals = {"dated": pc.not_equal(dates, "").true_count, "unread": pc.not_equal(unread, "").true_count}
        for counter, count in {**orders, **totals}.items():
            if counter:
                self.count(counter, count)
        return dates, unread

    @cached_property
    def _table(self) -> tuple[StringIndex, pa.Array]:
        table = read_batch(self.options.table)
        return StringIndex(table["doc"]), table["metadata"]

    def _from_table(self, docs: pa.Array) -> list[Lookup]:
        if not self.options.table:
            return []
        index, metadata = self._table
        rows = index.find(docs)
        self.count("in table", len(rows) - rows.null_count)
        return [StoredFields(metadata.take(rows).fill_null("")).values]

    def _from_ids(self, docs: pa.Array) -> list[Lookup]:
        if not self.request.id_pattern:
            return []
        pattern = re.compile(self.request.id_pattern)
        matches = list(map(pattern.search, docs.to_pylist()))
        self.count("matched", len(matches) - matches.count(None))
        groups = {
            fold(name): lists_of(pa.array([(found and found[name]) or "" for found in matches], pa.string()))
            for name in pattern.groupindex
        }
        return [lambda path: groups.get(fold(path), first_filled([], len(docs)))]


def _term_counts(terms: pa.ListArray) -> np.ndarray:
    codes, vocabulary = codes_of(terms)
    line_ends, bounds = np.flatnonzero(codes == pc.index(vocabulary, LINE_END).as_py()), offsets_of(terms)
    return np.diff(bounds - np.searchsorted(line_ends, bounds))


if __name__ == "__main__":
    DocumentFields.run()
