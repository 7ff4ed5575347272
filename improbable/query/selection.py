"""The few rows of a stage that have given values in a column, reading as little as each engine's parts allow."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import compact, concat, ranges
from improbable.arrays.encoded import decoded_batch
from improbable.corpus.shards import load_shards
from improbable.query.results import Results
from improbable.query.text_search import Order, bisect_lines, field_of, scan_lines
from improbable.runtime.parallel import in_threads
from improbable.storage import tsv
from improbable.storage.files import filesystem
from improbable.storage.parts import ARROW_SUFFIX, read_encoded_part, read_part
from improbable.storage.schemas import DOCUMENT_IDS, PREPARED, STAGES
from improbable.storage.workspace import Receipt

# Reading HDFS is mostly waiting.
_REMOTE_THREADS = 8
# Comparing beats hashing a whole dictionary, up to about this many values.
_FEW_VALUES = 4
_MOST_BISECTIONS = 64


def is_by_document(tf_idf: Receipt) -> bool:
    """Whether a last job regrouped the postings, which otherwise come in order of term."""
    return bool(tf_idf.settings["top"]) or tf_idf.settings["norm"] != "none"


def select(
    results: Results, receipt: Receipt, column: str, values: Sequence[str], schema: pa.Schema | None = None
) -> pa.RecordBatch:
    schema = schema or STAGES[receipt.stage]
    by_term = receipt.stage == "tf_idf" and not is_by_document(receipt)
    # Hadoop's reducers write in order of their key.
    is_keyed = column == schema.names[0] and (by_term or receipt.stage != "tf_idf")
    sizes = dict(zip(results.parts(receipt), receipt.parts.values(), strict=True))

    def select_in(part: str) -> pa.RecordBatch:
        if part.endswith(ARROW_SUFFIX):
            return _select_mapped(part, schema, column, values, is_ascending=by_term and column == "term")
        return _select_text(part, sizes[part], schema, column, values, bytes if is_keyed else None)

    found = list(filter(len, in_threads(select_in, sizes, _threads(list(sizes)))))
    return concat(found or [pa.RecordBatch.from_pylist([], schema)])


def select_in_part(part: str, schema: pa.Schema, column: str, values: Sequence[str]) -> pa.RecordBatch:
    """For a part in no known order."""
    if part.endswith(ARROW_SUFFIX):
        return _select_mapped(part, schema, column, values)
    return _select_text(part, 0, schema, column, values, None)


def documents(results: Results, prepared: Receipt, docs: Sequence[str]) -> Iterator[pa.RecordBatch]:
    """These prepared documents, in no set order, a part's at a time."""
    parts = results.parts(prepared)
    if all(part.endswith(ARROW_SUFFIX) for part in parts):
        return filter(len, (_select_mapped(part, PREPARED, "doc", docs) for part in parts))
    path, wanted = results.workspace.path, pa.array(docs, pa.string())

    def select_in(shard: tuple[str, list[str]]) -> list[pa.RecordBatch]:
        """A shard's list of ids says whether its part holds a document, and how far in."""
        part, id_parts = shard
        ids = pa.chunked_array(list(_ids_in(list(map(path, id_parts or [part])))), pa.string())
        held = ids.filter(pc.is_in(ids, wanted)).to_pylist()
        if not held:
            return []
        order = {field_of(doc): place for place, doc in enumerate(ids.to_pylist())}
        return [_select_text(path(part), prepared.parts[part], PREPARED, "doc", held, order.__getitem__)]

    shards = [(part, shard.ids) for shard in load_shards(results.workspace, prepared) for part in shard.parts]
    return (batch for found in in_threads(select_in, shards, _REMOTE_THREADS) for batch in found if len(batch))


def all_ids(results: Results, prepared: Receipt) -> Iterator[pa.Array]:
    parts = results.parts(prepared)
    if not all(part.endswith(ARROW_SUFFIX) for part in parts):
        shards = load_shards(results.workspace, prepared)
        parts = [results.workspace.path(part) for shard in shards for part in shard.ids or shard.parts]
    return _ids_in(parts)


def _ids_in(parts: list[str]) -> Iterator[pa.Array]:
    return (batch["doc"] for part in parts for batch in read_part(part, DOCUMENT_IDS))


def _threads(parts: list[str]) -> int:
    return 0 if all(part.endswith(ARROW_SUFFIX) for part in parts) else _REMOTE_THREADS


def _select_mapped(
    part: str, schema: pa.Schema, column: str, values: Sequence[str], is_ascending: bool = False
) -> pa.RecordBatch:
    (batch,) = read_encoded_part(part, schema)
    return decoded_batch(_take(batch, _rows_holding(batch[column], values, is_ascending)), schema)


def _rows_holding(keys: pa.Array, values: Sequence[str], is_ascending: bool) -> np.ndarray:
    if not pa.types.is_dictionary(keys.type):
        return _places_of(keys, values)
    wanted, codes = _places_of(keys.dictionary, values).astype(np.int32), keys.indices.to_numpy()
    if is_ascending or not len(wanted):
        return ranges(np.searchsorted(codes, wanted), np.searchsorted(codes, wanted, "right"))[0]
    return np.flatnonzero(np.isin(codes, wanted))


def _select_text(
    part: str, size: int, schema: pa.Schema, column: str, values: Sequence[str], order: Order | None
) -> pa.RecordBatch:
    fields = list(map(field_of, dict.fromkeys(values)))
    if len(fields) > _MOST_BISECTIONS:
        batches = list(read_part(part, schema))
    else:
        with filesystem(part).open(part) as file:
            if order:
                lines = b"".join(bisect_lines(file, size, field, order) for field in fields)
            else:
                lines = scan_lines(file, fields, schema.names.index(column))
        batches = [tsv.Lines.of(lines).decode(schema)] if lines else []
    chosen = [_take(batch, _places_of(batch[column].cast(pa.string()), values)) for batch in batches]
    return concat(chosen or [pa.RecordBatch.from_pylist([], schema)])


def _places_of(strings: pa.Array, values: Sequence[str]) -> np.ndarray:
    if len(values) > _FEW_VALUES:
        masks = [pc.is_in(strings, pa.array(values, pa.string()))]
    else:
        masks = [pc.equal(strings, pa.scalar(value, pa.string())) for value in values]
    return np.flatnonzero(np.any([mask.to_numpy(zero_copy_only=False) for mask in masks], axis=0))


def _take(batch: pa.RecordBatch, rows: np.ndarray) -> pa.RecordBatch:
    """With small dictionaries, since joining batches merges them."""
    if not len(rows):
        return batch[:0]
    taken = [
        compact(column.indices.to_numpy(), column.dictionary) if pa.types.is_dictionary(column.type) else column
        for column in batch.take(rows).columns
    ]
    return pa.record_batch(taken, names=batch.schema.names)
