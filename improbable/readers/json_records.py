"""JSON Lines, streamed; and JSON that is one array of records or is spread over lines, read whole."""

import json
from collections.abc import Iterator
from itertools import chain
from typing import Any, BinaryIO

from improbable.readers.fields import Fields, fold, match_fields, no_text_field
from improbable.readers.file import File, Item
from improbable.readers.limits import Refusal
from improbable.readers.lines import line_pieces, read_lines
from improbable.readers.options import ReadOptions
from improbable.readers.records import Column, tabulate
from improbable.readers.splits import Piece

# Numbers stay as typed. NaN is what a data frame leaves in a gap.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_RECORDS_A_TABLE = 10_000

# Records, with an empty one in the place of each that is bad, and the causes of those by row.
_Parsed = tuple[list[dict[str, Any]], dict[int, str]]


def pieces(stream: BinaryIO, options: ReadOptions, split_bytes: int) -> Iterator[Piece]:
    first = None

    def count(block: bytes) -> int:
        nonlocal first
        lines = _filled(block.splitlines(keepends=True))
        if lines and first is None:
            first = _parse_lines(lines[:1])[0][0]
            if match_fields(first, options).text is None:
                raise ValueError("only the whole file can show whether any record has a text field")
        return len(lines)

    return line_pieces(stream, options, split_bytes, count)


def read(stream: BinaryIO, file: File) -> Iterator[Item]:
    record, has_text = file.first_record, file.split is not None
    names: dict[str, None] = {}
    held: list[Item] = []  # Until a text field has been seen, these may be no documents at all.
    try:
        for records, faults in _parse(stream, file):
            met = dict.fromkeys(chain.from_iterable(records))
            held += tabulate(file, record, len(records), _columns(records, list(met), file.options), faults)
            record += len(records)
            if not has_text:
                names |= met
                has_text = match_fields(met, file.options).text is not None
            if has_text:
                yield from held
                held = []
    except Exception as problem:
        raise file.broken(record if has_text else 1, problem) from problem
    if names and not has_text:
        raise no_text_field(list(names), file.options)
    yield from held


def _parse(stream: BinaryIO, file: File) -> Iterator[_Parsed]:
    steps: Iterator[list[bytes]] = filter(None, map(_filled, read_lines(stream, file)))
    first = next(steps, None)
    if first is None:
        return
    steps = chain([first], steps)
    if file.split or not _starts_whole_json(first):
        yield from map(_parse_lines, steps)
    else:
        yield from _parse_whole(steps, file.options)


def _filled(lines: list[bytes]) -> list[bytes]:
    return [line for line in lines if not line.isspace()] if any(map(bytes.isspace, lines)) else lines


def _starts_whole_json(lines: list[bytes]) -> bool:
    """An array, or an object that goes on over the next line, as opposed to a first record that is merely bad."""
    start = lines[0].strip()
    return start.startswith(b"[") or (start.endswith((b"{", b"[", b",")) and not b"".join(lines[1:2]).startswith(b"{"))


def _parse_lines(lines: list[bytes]) -> _Parsed:
    try:  # One call for all the lines takes half the time of a call for each.
        records = _DECODER.decode((b"[%s]" % b",".join(lines)).decode(errors="surrogateescape"))
        if len(records) == len(lines):
            return _only_objects(records, {})
    except (ValueError, RecursionError):
        pass
    records, faults = [], {}
    for row, line in enumerate(lines):
        try:  # Files joined end to end keep their byte-order marks.
            records.append(_DECODER.decode(line.decode(errors="surrogateescape").lstrip("\ufeff").rstrip()))
        except json.JSONDecodeError as problem:
            records.append({})
            faults[row] = f"it is not valid JSON ({problem.msg}: column {problem.colno}); mend or remove its line"
        except RecursionError:
            records.append({})
            faults[row] = "it is nested too deeply; flatten or remove its line"
    return _only_objects(records, faults)


def _parse_whole(steps: Iterator[list[bytes]], options: ReadOptions) -> Iterator[_Parsed]:
    data = bytearray()
    for lines in steps:
        data += b"".join(lines)
        if len(data) > options.max_document_bytes:
            raise Refusal(
                f"JSON that is not one record a line is read whole, and it is over {options.max_document_mb} MB; "
                "save it as JSON Lines, or raise --max-document-mb"
            )
    text, at, records = data.decode(errors="surrogateescape"), 0, []
    del data
    while (at := json.decoder.WHITESPACE.match(text, at).end()) < len(text):  # type: ignore[attr-defined]
        try:
            value, at = _DECODER.raw_decode(text, at)
        except json.JSONDecodeError as problem:
            near = text[max(problem.pos - 20, 0) : problem.pos + 20]
            raise Refusal(f"it is not valid JSON ({problem.msg}: near {near!r}); mend it or export it again") from None
        records += value if isinstance(value, list) else [value]
    for start in range(0, len(records), _RECORDS_A_TABLE):
        yield _only_objects(records[start : start + _RECORDS_A_TABLE], {})


def _only_objects(values: list[Any], faults: dict[int, str]) -> _Parsed:
    if set(map(type, values)) != {dict}:
        for row, value in enumerate(values):
            if not isinstance(value, dict):
                values[row], faults[row] = {}, 'it is not a JSON object; write each record as {"id": ..., "text": ...}'
    return values, faults


def _columns(records: list[dict[str, Any]], names: list[str], options: ReadOptions) -> list[Column]:
    if len(set(map(fold, names))) == len(names):
        fields = match_fields(names, options)
        return [None if name is None else [record.get(name) for record in records] for name in fields]
    # The records spell one name in several ways, so each is matched by itself.
    matched = {keys: match_fields(keys, options) for keys in set(map(tuple, records))}
    rows = [[record.get(name) for name in matched[tuple(record)]] for record in records]  # type: ignore[arg-type]
    return [[row[column] for row in rows] for column in range(len(Fields._fields))]
