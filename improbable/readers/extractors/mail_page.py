"""A message in HTML, with what it quotes marked by `>` as in plain text."""

import re

from improbable.readers.extractors.visible_text import parse, remove, visible_text
from improbable.readers.options import ReadOptions

_SIGNATURE = ".gmail_signature, .moz-signature, #Signature"
_QUOTED = "blockquote[type=cite], blockquote.gmail_quote, .yahoo_quoted, .protonmail_quote"
_OPEN, _CLOSE = "\x02", "\x03"


def extract(data: bytes, options: ReadOptions) -> str:
    body = parse(data).body
    if body is None:
        return ""
    for node in body.css(_SIGNATURE):
        remove(node)
    for node in body.css(_QUOTED):
        node.insert_before(_OPEN)
        node.insert_after(_CLOSE)
    lines, depth = [], 0
    for part in re.split(f"([{_OPEN}{_CLOSE}])", visible_text(body)):
        if part in (_OPEN, _CLOSE):
            depth += 1 if part == _OPEN else -1
        else:
            lines += [("> " if depth > 0 else "") + line.strip() for line in part.split("\n")]
    return "\n".join(lines)
