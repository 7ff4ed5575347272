"""Each document's candidates → (doc, key, phrase, df, counts...), for its likeliest phrases"""

from typing import ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import batch_of, coded, codes_of, compact, gather, mask_of, offsets_of, parent_indices
from improbable.arrays.encoded import by_code, encoded_batch, narrowed
from improbable.phrases.schemas import COUNTS, KEYED, SHORTLISTED, WHOLE_COUNTS, of_candidates
from improbable.phrases.shortlist import likeliest
from improbable.phrases.spellings import phrases_at
from improbable.storage.schemas import TERM_FREQUENCIES
from jobs.base.shapes import JoinJob, Keyed


class Shortlist(JoinJob):
    INPUTS = (of_candidates("doc", "language", "key", "tokens", "is_whole", *COUNTS),)
    SHUFFLED = KEYED
    OUTPUT = SHORTLISTED
    OPTIONS: ClassVar = {"top": 10}

    def map_batch(self, batch: pa.RecordBatch) -> Keyed:
        """Every whole phrase counts toward df, but only those that rarity could lift to the top travel on."""
        whole, docs = np.flatnonzero(mask_of(batch["is_whole"].flatten())), parent_indices(offsets_of(batch["words"]))
        counts = {name: batch[name].flatten().to_numpy() for name in WHOLE_COUNTS}
        counts["tf"] = batch["tf"].flatten().to_numpy().take(whole)
        counts["document_words"] = gather(words := batch["document_words"].to_numpy(), docs)
        chosen = likeliest(docs, counts, words, mask_of(pc.equal(batch["language"], "en")), self.options.top)

        (key_codes, keys), (tag_codes, tags) = codes_of(batch["key"]), codes_of(batch["language"])
        key_codes, tag_codes, keys = key_codes.take(whole), tag_codes + len(keys), pa.concat_arrays([keys, tags])
        df = np.bincount(np.append(key_codes, tag_codes), minlength=len(keys))
        rows = [
            compact(np.append(key_codes[chosen], tag_codes), keys),
            coded(np.append(docs[chosen], np.arange(len(batch))), batch["doc"]),
            pa.concat_arrays([phrases_at(batch["tokens"].flatten(), whole[chosen]), pa.repeat("", len(batch))]),
            *(narrowed(np.append(counts[name].take(chosen), np.zeros(len(batch), np.int32))) for name in COUNTS),
        ]
        return Keyed(batch_of(TERM_FREQUENCIES, keys, df).filter(df > 0), encoded_batch(self.SHUFFLED, *rows))

    def reduce_batch(self, counts: np.ndarray, rows: pa.RecordBatch) -> pa.RecordBatch:
        key, doc, phrase, *others = rows.columns
        return encoded_batch(self.OUTPUT, doc, key, phrase, by_code(codes_of(key)[0], counts), *others)


if __name__ == "__main__":
    Shortlist.run()
