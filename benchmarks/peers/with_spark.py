"""Spark SQL in local mode, on all cores. Usage: trigrams|tf_idf FOLDER OUT_FOLDER"""

import os
import sys

from pyspark.sql import SparkSession

measure, corpus, output = sys.argv[1:]
LINES = r"""
    SELECT file, regexp_extract_all(lower(replace(replace(value, '’', ''), "'", '')), r'[a-z\pL\pM\pN]+', 0) AS terms
    FROM texts"""
TERMS = f"SELECT file, explode(terms) AS term FROM ({LINES})"
DOC = "left(file, length(file) - length(substring_index(file, '.', -1)) - 1) AS doc"
TF_IDF = f"""
    SELECT term, {DOC}, tf, df, tf * ln(:documents / df) AS tf_idf FROM (
        SELECT *, count(*) OVER (PARTITION BY term) AS df FROM (
            SELECT term, file, count(*) AS tf FROM ({TERMS}) GROUP BY term, file))"""
COUNTS = f"SELECT term, double(count(*)) AS times FROM ({TERMS}) GROUP BY term"
TRIGRAMS = f"""
    SELECT {DOC}, concat_ws(' ', one, two, three) AS trigram FROM (
        SELECT /*+ BROADCAST(x, y, z) */ file, one, two, three,
            row_number() OVER (PARTITION BY file ORDER BY x.times * y.times * z.times) AS place
        FROM (
            SELECT file, terms[at] AS one, terms[at + 1] AS two, terms[at + 2] AS three
            FROM (SELECT * FROM ({LINES}) WHERE size(terms) >= 3)
            LATERAL VIEW explode(sequence(0, size(terms) - 3)) AS at)
        JOIN counts AS x ON x.term = one JOIN counts AS y ON y.term = two JOIN counts AS z ON z.term = three)
    WHERE place <= 10"""
SETTINGS = {
    "spark.master": "local[*]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.memory": "6g",
    "spark.driver.extraJavaOptions": "-XX:+UseParallelGC",
    "spark.log.level": "ERROR",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.shuffle.partitions": "16",
    # The default would take every book for 4 MB larger than it is, and make many small tasks.
    "spark.sql.files.openCostInBytes": "65536",
    # Java's own lower-casing is quicker than ICU's.
    "spark.sql.icu.caseMappings.enabled": "false",
}

# The shell may name a cluster, whose HDFS would then be where plain paths lead.
os.environ.pop("HADOOP_CONF_DIR", None)
spark = SparkSession.builder.config(map=dict(SETTINGS)).getOrCreate()
spark.read.text(corpus).selectExpr("_metadata.file_name AS file", "value").createTempView("texts")
if measure == "tf_idf":
    rows = spark.sql(TF_IDF, {"documents": len(os.listdir(corpus))})  # noqa: PTH208
else:
    spark.sql(COUNTS).cache().createTempView("counts")
    rows = spark.sql(TRIGRAMS)
rows.write.csv(output, sep="\t", header=True)
