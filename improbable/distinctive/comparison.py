"""Setting a phrase's counts in each subcorpus beside those in the others that it is compared with."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import codes_of, mask_of
from improbable.distinctive import EARLIER, REST
from improbable.distinctive.counting import NO_GROUP, Counts, combined
from improbable.distinctive.measures import LEAST_COUNT
from improbable.distinctive.schemas import SIZES, SUMS, of_others
from improbable.distinctive.subcorpora import sums_before


def compared(rows: pa.RecordBatch, subcorpora: pa.RecordBatch, against: str) -> Counts:
    """From all the PHRASE_COUNTS of some phrases to what a measure takes, for each that a subcorpus says twice or more.

    `phrase` is then the number of one of `rows`, which has its key and its spelling.
    """
    codes, keys = codes_of(rows["key"])
    wanted = np.flatnonzero((np.bincount(codes, rows["count"]) >= LEAST_COUNT).take(codes))
    counts = {name: rows[name].to_numpy().take(wanted).astype(kind.to_pandas_dtype()) for name, kind in SUMS.items()}
    counts |= {name: rows[name].to_numpy().take(wanted) for name in ("subcorpus", "most")}
    counts |= {"key": codes.take(wanted), "phrase": wanted}
    own = combined(_where(counts, counts["subcorpus"] != NO_GROUP), rows["phrase"], "key", "subcorpus")
    listed = np.flatnonzero(own["count"] >= LEAST_COUNT)
    figures = {name: column.take(listed) for name, column in own.items()}

    def totals(among: Counts, chosen: np.ndarray) -> Counts:
        sums = {name: np.bincount(among["key"], among[name] * chosen, len(keys)) for name in SUMS}
        return {name: sums[name].take(figures["key"]).astype(among[name].dtype) for name in SUMS}

    if against == EARLIER:
        others = {name: sums_before(own[name], own["key"]).take(listed) for name in SUMS}
    elif against == REST:
        others = totals(counts, mask_of(rows["in_total"]).take(wanted))
        others = {name: others[name] - figures[name] for name in SUMS}
    else:
        others = totals(own, mask_of(pc.equal(subcorpora["group"].take(own["subcorpus"]), against)))
    sizes = {name: subcorpora[name].to_numpy().take(figures["subcorpus"]) for name in SIZES | of_others(SIZES)}
    return figures | sizes | {f"other_{name}": sums for name, sums in others.items()}


def _where(counts: Counts, mask: np.ndarray) -> Counts:
    rows = np.flatnonzero(mask)
    return counts if len(rows) == len(mask) else {name: column.take(rows) for name, column in counts.items()}
