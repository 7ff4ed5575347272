"""Usage: FOLDER OUT.tsv. Each author's 20 phrases of one to three words with the highest G²."""

import sys
from pathlib import Path

import polars as pl

paths, output = list(Path(sys.argv[1]).iterdir()), sys.argv[2]
authors = pl.Series([path.name.partition("_")[0] for path in paths], dtype=pl.Categorical)
lines = pl.DataFrame({"group": authors, "text": [path.read_bytes() for path in paths]}).with_row_index("doc")
lines = lines.select("doc", "group", line=pl.col("text").cast(pl.String).str.split("\n")).explode("line")
term = pl.col("line").str.to_lowercase().str.replace_many({"'": "", "’": ""}).str.extract_all(r"[\pL\pM\pN]+")
terms = lines.lazy().select("doc", "group", term=term).explode("term").drop_nulls()
tokens = terms.with_columns(pl.col("term").cast(pl.Categorical(pl.Categories("terms")))).collect(engine="streaming")
del lines, terms
sizes = tokens.group_by("group").agg(size=pl.len().cast(pl.Float64)).lazy()

# A phrase is one integer, which groups several times faster than its text.
vocabulary, BITS = pl.Categories("terms").to_series(), 21
assert len(vocabulary) < 1 << BITS
code = pl.col("term").to_physical().cast(pl.UInt64)
count, size = pl.col("count"), pl.col("size")
other, other_size = pl.col("total") - count, len(tokens) - size
rate = pl.col("total") / len(tokens)
cells = [(count, size * rate), (other, other_size * rate)]
cells += [(size - count, size * (1 - rate)), (other_size - other, other_size * (1 - rate))]
g_squared = 2 * pl.sum_horizontal((seen * (seen / expected).log()).fill_nan(0) for seen, expected in cells)


def best(words: int) -> pl.DataFrame:
    packed = pl.sum_horizontal(code.shift(-word) * (1 << BITS * word) for word in range(words))
    phrases = tokens.lazy().select("group", phrase=packed, whole=pl.col("doc") == pl.col("doc").shift(1 - words))
    counts = phrases.filter("whole").group_by("group", "phrase").agg(count=pl.len()).collect().lazy()
    totals = counts.group_by("phrase").agg(total=count.sum())
    scored = counts.filter(count > 1).join(totals, on="phrase").join(sizes, on="group").filter(count > size * rate)
    top = (
        scored.with_columns(score=g_squared)
        .group_by("group")
        .agg(pl.col("phrase", "score", "count").top_k_by("score", 20))
    )
    spelt = (pl.lit(vocabulary).gather(pl.col("phrase") // (1 << BITS * word) % (1 << BITS)) for word in range(words))
    return top.explode("phrase", "score", "count").with_columns(phrase=pl.concat_str(spelt, separator=" ")).collect()


found = pl.concat(best(words) for words in (1, 2, 3))
found.sort("score", descending=True).group_by("group").head(20).write_csv(output, separator="\t")
