"""One text saved as every kind of document that states its title, author and date."""

import json

from benchmarks import saving_documents as saving
from benchmarks.saving_documents import AUTHOR, DATE, TITLE

PARAGRAPHS = ["The café by the quay & the mill.", "Mooring lines hold."]
WORDS = " ".join(PARAGRAPHS).split()

_NOTEBOOK = {
    "metadata": {"title": TITLE, "authors": [{"name": AUTHOR}]},
    "cells": [
        {"cell_type": "raw", "source": ["---\n", f"date: {DATE}\n", "---"]},
        {"cell_type": "markdown", "source": [PARAGRAPHS[0][:6], PARAGRAPHS[0][6:], "\n```\nunclosed"]},
        {"cell_type": "code", "source": "print(tide)", "outputs": [{"output_type": "stream", "text": "ebb"}]},
        {"cell_type": "markdown", "source": PARAGRAPHS[1]},
    ],
}
_HEAD = f'<title>{TITLE} | Harbour News</title><meta name=author content="{AUTHOR}"><meta name=date content={DATE}>'

DOCUMENTS = {
    "d.pdf": saving.as_pdf([[(600, PARAGRAPHS[0])], [(600, PARAGRAPHS[1])]]),
    "d.docx": saving.as_docx(PARAGRAPHS),
    "d.pptx": saving.as_pptx(PARAGRAPHS),
    "d.ODT": saving.as_odt(PARAGRAPHS),
    "d.rtf": saving.as_rtf(PARAGRAPHS),
    "d.epub": saving.as_epub(PARAGRAPHS),
    "d.xml": saving.as_tei(PARAGRAPHS),
    "d.md": saving.as_markdown(PARAGRAPHS),
    "d.ipynb": json.dumps(_NOTEBOOK).encode(),
    "d.eml": bytes(saving.as_message("\n\n".join(PARAGRAPHS))),
    "d.html": f"{_HEAD}<nav>Home</nav><h1>{TITLE}</h1><p>{'<p>'.join(PARAGRAPHS)}<footer>Imprint".encode(),
}


def fields(row):
    """A row's metadata, with the last value of each field."""
    return dict(entry.split("\x1f") for entry in row["metadata"].split("\x1e")[1:])
