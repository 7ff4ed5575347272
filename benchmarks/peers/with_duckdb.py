"""Usage: trigrams|tf_idf FOLDER|FILE.parquet OUT.tsv"""

import sys

import duckdb

measure, corpus, output = sys.argv[1:]
DOCUMENTS = (
    "SELECT id AS doc, text FROM read_parquet($corpus)"
    if corpus.endswith(".parquet")
    else "SELECT parse_filename(filename, true) AS doc, content AS text FROM read_text($corpus || '/*')"
)
LINES = rf"""
    SELECT doc, regexp_extract_all(line, '[\pL\pM\pN]+') AS terms FROM (
        SELECT doc, unnest(split(lower(replace(replace(text, '’', ''), '''', '')), e'\n')) AS line
        FROM ({DOCUMENTS}))"""
POSTINGS = f"SELECT term, doc, count() AS tf FROM (SELECT doc, unnest(terms) AS term FROM ({LINES})) GROUP BY term, doc"
TF_IDF = f"""
    WITH frequencies AS (SELECT term, count() AS df FROM stored GROUP BY term)
    SELECT term, doc, tf, df, tf * ln((SELECT count() FROM ({DOCUMENTS})) / df) AS tf_idf
    FROM stored JOIN frequencies USING (term)"""
TRIGRAMS = """
    WITH counts AS MATERIALIZED (
        SELECT term, count()::DOUBLE AS times FROM (SELECT unnest(terms) AS term FROM stored) GROUP BY term),
    trigrams AS (
        SELECT doc, unnest(terms[:-3]) AS one, unnest(terms[2:-2]) AS two, unnest(terms[3:]) AS three
        FROM stored WHERE length(terms) >= 3)
    SELECT doc, unnest(arg_min(concat_ws(' ', one, two, three), x.times * y.times * z.times, 10)) AS trigram
    FROM trigrams JOIN counts AS x ON x.term = one JOIN counts AS y ON y.term = two JOIN counts AS z ON z.term = three
    GROUP BY doc"""

stored, query = (POSTINGS, TF_IDF) if measure == "tf_idf" else (LINES, TRIGRAMS)
duckdb.execute("SET preserve_insertion_order = false")
# Its planner underestimates unnested lists, and would build its hash tables on the larger side.
duckdb.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")
duckdb.execute(f"CREATE TEMPORARY TABLE stored AS {stored}", {"corpus": corpus})
parameters = {"output": output} | ({"corpus": corpus} if measure == "tf_idf" else {})
duckdb.execute(f"COPY ({query}) TO $output (DELIMITER '\t')", parameters)
