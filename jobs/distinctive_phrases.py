"""(group, score, phrase, counts...) → (group, rank, score, phrase, counts...), best first and without pieces"""

from typing import ClassVar

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import codes_of, compact
from improbable.arrays.sorting import alphabetical_ranks
from improbable.arrays.top_k import top_k_sorted
from improbable.distinctive import ranking
from improbable.distinctive.schemas import EXPLAINED, SCORED
from jobs.base.shapes import ReduceJob


class DistinctivePhrases(ReduceJob):
    INPUTS = (SCORED,)
    SHUFFLED = SCORED
    OUTPUT = EXPLAINED
    OPTIONS: ClassVar = {"top": 20}

    def reduce_batch(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        (codes, names), scores, keys = codes_of(rows["group"]), rows["score"].to_numpy(), rows["key"]
        groups = alphabetical_ranks(names).take(codes)
        best = ranking.shortlist(codes, scores, keys, self.options.top)
        best = best.take(ranking.best_first(groups.take(best), scores.take(best), keys.take(best)))
        best = best[~ranking.is_redundant(groups.take(best), keys.take(best), rows["count"].to_numpy().take(best))]
        kept, ranks = top_k_sorted(groups.take(best), self.options.top)
        found = dict(zip(rows.schema.names, rows.take(best[kept]).columns, strict=True))
        found |= {"group": compact(codes.take(best[kept]), names), "rank": ranks.astype(np.int32)}
        return pa.record_batch(found, self.OUTPUT)


if __name__ == "__main__":
    DistinctivePhrases.run()
