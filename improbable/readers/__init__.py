"""From a corpus's files, seen as seekable binary streams, to tables of documents. `documents.py` is the way in."""
