"""Usage: FOLDER QUERY"""

import sys
from pathlib import Path

import bm25s
import Stemmer


def best_ten(texts: list[str], queries: list[str]) -> list[list[int]]:
    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    index = bm25s.BM25()
    index.index(bm25s.tokenize(texts, **options), show_progress=False)
    return index.retrieve(bm25s.tokenize(queries, **options), k=10, show_progress=False).documents.tolist()


if __name__ == "__main__":
    paths = list(Path(sys.argv[1]).iterdir())
    (found,) = best_ten([path.read_text("utf-8") for path in paths], [sys.argv[2]])
    print(*(paths[each].stem for each in found), sep="\n")
