"""Each document's telling terms, and the documents most like it."""
