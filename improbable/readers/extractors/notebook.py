"""A Jupyter notebook: the prose of its Markdown cells, without code or output."""

from typing import Any

import orjson

from improbable.readers.extractors import Extracted
from improbable.readers.extractors.markdown import extract as extract_markdown
from improbable.readers.extractors.titles import titled
from improbable.readers.limits import Refusal
from improbable.readers.options import ReadOptions


def extract(data: bytes, options: ReadOptions) -> Extracted:
    notebook = orjson.loads(data)
    if not isinstance(notebook, dict) or not {"cells", "worksheets"} & notebook.keys():
        raise Refusal("it is named as a notebook but has no cells; rename it, or leave it out with --exclude")
    sheets = notebook.get("worksheets", [notebook])  # Formats before 4 had these.
    sources = (_source(cell) for sheet in sheets for cell in sheet["cells"])
    text, heading, fields, *_ = extract_markdown("\n\n".join(filter(None, sources)).encode(), options)
    properties = notebook.get("metadata") or {}
    authors = [each.get("name") if isinstance(each, dict) else each for each in properties.get("authors") or []]
    metadata = {**(fields or {}), **({"author": authors} if authors else {})}
    title = str(properties.get("title") or heading)
    return titled(f"{heading}\n\n{text.decode()}".lstrip(), title, metadata)


def _source(cell: dict[str, Any]) -> str:
    source = "".join(cell.get("source") or "")
    kind = cell.get("cell_type")
    if kind == "heading":
        return f"{'#' * cell.get('level', 1)} {source}"
    if kind == "markdown":  # A cell's end closes a code block that was left open.
        return source + "\n```" * (f"\n{source}".count("\n```") % 2)
    return source if kind == "raw" and source.startswith("---") else ""  # Quarto keeps its front matter there.
