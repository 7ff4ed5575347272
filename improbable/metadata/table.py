"""The table that `--metadata` names, read as any file of records is."""

from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from improbable.errors import OptionError, UnreadableError
from improbable.metadata.stored_fields import StoredFields
from improbable.readers.documents import Source, read_documents
from improbable.readers.notices import Notice
from improbable.readers.options import ReadOptions
from improbable.storage.files import base_name, filesystem

# Each takes one of the 120 counters that Hadoop allows a job.
_MOST_COLUMNS = 64


def read_table(path: str, id_field: str) -> pa.RecordBatch:
    """Its `doc` and `metadata`, as the prepared documents have them."""
    attempts = (_read(path, name) for name in dict.fromkeys(filter(None, ["id", id_field, "doc"])))
    tables = next(filter(None, attempts), None)
    if not tables:
        raise OptionError(f"--metadata {path} has no records with a field 'id'. Give it one with the documents' ids.")
    table = pa.concat_tables(tables)
    # The id was read as the text, where one that is missing stays empty.
    table = table.filter(pc.not_equal(table["text"], ""))
    ids, metadata = table["text"].combine_chunks().cast(pa.string()), table["metadata"].combine_chunks()
    counts = pc.value_counts(ids)
    if len(repeated := counts.field("values").filter(pc.greater(counts.field("counts"), 1))):
        raise OptionError(f"--metadata {path} has the id {repeated[0].as_py()!r} more than once. Keep one row for it.")
    return pa.record_batch({"doc": ids, "metadata": metadata})


def columns_of(table: pa.RecordBatch, path: str) -> list[str]:
    names = list(dict.fromkeys(StoredFields(table["metadata"]).paths()))
    if not 0 < len(names) <= _MOST_COLUMNS:
        raise OptionError(
            f"--metadata {path} has {len(names):,} fields beside its id. "
            f"Give a CSV file, or other records, with 1 to {_MOST_COLUMNS}."
        )
    return names


def _read(path: str, id_field: str) -> list[pa.Table]:
    """Nothing, if it has no such field."""

    def report(_: str, item: UnreadableError | Notice) -> None:
        if isinstance(item, UnreadableError) and not item.cause.startswith("it has no field"):
            raise OptionError(f"--metadata {item}")

    options = ReadOptions(id_field="", title_field="", author_field="", text_field=id_field)
    return list(
        read_documents([Source(base_name(path), partial(filesystem(path).open, path))], options, 64 << 20, report)
    )
