"""The formats whose files hold many records, each a document: CSV, JSON, Avro, Parquet, workbooks and lines."""
