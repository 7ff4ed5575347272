"""Setting a phrase's counts in each subcorpus beside those in the others that it is compared with."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import codes_of, mask_of
from improbable.distinctive import EARLIER, REST
from improbable.distinctive.counting import NO_GROUP, Counts, combined, where
from improbable.distinctive.schemas import SIZES, SUMS, of_others
from improbable.distinctive.subcorpora import sums_before


def compared(rows: pa.RecordBatch, subcorpora: pa.RecordBatch, against: str, least: int) -> Counts:
    """From all the PHRASE_COUNTS of some phrases to what a measure takes, for each that a subcorpus says `least` times.

    `phrase` is then the number of one of `rows`, which has its key and its spelling.
    """
    codes, keys = codes_of(rows["key"])
    counts = {name: rows[name].cast(kind).to_numpy() for name, kind in SUMS.items()}
    counts |= {name: rows[name].to_numpy() for name in ("subcorpus", "most")}
    counts |= {"key": codes, "phrase": np.arange(len(rows))}
    own = where(counts, (counts["subcorpus"] != NO_GROUP) & (np.bincount(codes, counts["count"]) >= least).take(codes))
    # The rows of a group of one document are whole already, but earlier periods are added up in order.
    if against == EARLIER or (subcorpora["group_documents"].to_numpy().take(own["subcorpus"]) > 1).any():
        own = combined(own, rows["phrase"].take, "key", "subcorpus")
    figures = where(own, is_listed := own["count"] >= least)

    def totals(among: Counts, chosen: np.ndarray) -> Counts:
        sums = {name: np.bincount(among["key"], among[name] * chosen, len(keys)) for name in SUMS}
        return {name: sums[name].take(figures["key"]).astype(among[name].dtype) for name in SUMS}

    if against == EARLIER:
        others = {name: sums_before(own[name], own["key"]).compress(is_listed) for name in SUMS}
    elif against == REST:
        others = totals(counts, mask_of(rows["in_total"]))
        others = {name: others[name] - figures[name] for name in SUMS}
    else:
        others = totals(own, mask_of(pc.equal(subcorpora["group"].take(own["subcorpus"]), against)))
    sizes = {name: subcorpora[name].to_numpy().take(figures["subcorpus"]) for name in SIZES | of_others(SIZES)}
    return figures | sizes | {f"other_{name}": sums for name, sums in others.items()}
