"""Usage: FOLDER QUERY. The index is in memory and stores no text, which is tantivy at its fastest."""

import sys
from pathlib import Path

import tantivy

builder = tantivy.SchemaBuilder()
builder.add_text_field("id", stored=True, tokenizer_name="raw")
builder.add_text_field("text", tokenizer_name="en_stem")
index = tantivy.Index(builder.build())
writer = index.writer(heap_size=1 << 30)
for path in Path(sys.argv[1]).iterdir():
    writer.add_document(tantivy.Document(id=path.stem, text=path.read_text("utf-8")))
writer.commit()
index.reload()
searcher = index.searcher()
for _, address in searcher.search(index.parse_query(sys.argv[2], ["text"]), 10).hits:
    print(searcher.doc(address)["id"][0])
