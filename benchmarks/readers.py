"""Each reader's throughput, as a ratio to that of its library alone on the same bytes in the same run.

Run it as `python -m benchmarks.readers FOLDER_OF_TEXT_FILES [--only FORMAT ...]`.
"""

import argparse
import bz2
import csv
import gzip
import html
import io
import json
import lzma
import tarfile
import tempfile
import time
import zipfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
from backports import zstd
from selectolax.lexbor import LexborHTMLParser
from zlib_ng import gzip_ng

from benchmarks.document_cases import DOCUMENT_FORMATS
from benchmarks.saving import as_avro, as_csv, as_jsonl, as_parquet, as_tar, as_zip
from benchmarks.timing import print_table
from improbable.readers.documents import Source, read_documents
from improbable.readers.options import ReadOptions

_SAMPLE_BYTES = 24 << 20
# Documents cost far more a byte, so less of the sample is saved as each kind.
_DOCUMENT_SAMPLE_CHARACTERS, _DOCUMENT_CHARACTERS = 4_000_000, 50_000
_RECORD_CHARACTERS = 2000
_BATCH_BYTES = 8 << 20
_ROUNDS = 5


class _Case(NamedTuple):
    format: str
    library: str
    files: dict[str, bytes]
    alone: Callable[[Path], object]  # The least that gets one file's text out with that library.
    options: ReadOptions = ReadOptions()


def _row(case: _Case, megabytes: float) -> list[str]:
    """A share of 1 is as fast as the library alone."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in case.files]
        for path in paths:
            path.write_bytes(case.files[path.name])
        rounds = [(_seconds(_read(paths, case.options)), _seconds(map(case.alone, paths))) for _ in range(_ROUNDS)]
    reader, alone = map(min, zip(*rounds, strict=True))
    return [case.format, case.library, f"{megabytes / reader:,.0f}", f"{alone / reader:.2f}"]


def _sample(corpus_dir: Path) -> dict[str, str]:
    paths = sorted(path for path in corpus_dir.rglob("*") if path.is_file())
    table = next(_read(paths, ReadOptions(), _SAMPLE_BYTES))
    return {str(number): text for number, text in enumerate(table["text"].to_pylist())}


def _read(paths: list[Path], options: ReadOptions, batch_bytes: int = _BATCH_BYTES) -> Iterator[pa.Table]:
    sources = [Source(path.name, partial(_open, path)) for path in paths]
    return read_documents(sources, options, batch_bytes, print)


def _open(path: Path) -> io.BufferedReader:
    return path.open("rb")


def _seconds(work: Iterable[object]) -> float:
    start = time.perf_counter()
    _drain(work)
    return time.perf_counter() - start


def _drain(work: Iterable[object]) -> None:
    deque(work, maxlen=0)


def _cases(books: dict[str, str]) -> Iterator[_Case]:
    texts = {f"{name}.txt": text.encode() for name, text in books.items()}
    records = [
        {"id": f"{name}-{at}", "text": text[at : at + _RECORD_CHARACTERS]}
        for name, text in books.items()
        for at in range(0, len(text), _RECORD_CHARACTERS)
    ]
    yield _Case("text", "codecs", texts, _text_alone)
    lines = {"all.txt": "\n".join(" ".join(record["text"].split()) for record in records).encode()}
    yield _Case("text, by line", "io", lines, _lines_alone, ReadOptions(doc_per_line=True))
    codecs: dict[str, tuple[Any, Callable[[bytes], bytes]]] = {
        "gz": (gzip_ng, partial(gzip.compress, compresslevel=6)),
        "bz2": (bz2, bz2.compress),
        "xz": (lzma, partial(lzma.compress, preset=1)),
        "zst": (zstd, zstd.compress),
    }
    for ending, (codec, pack) in codecs.items():
        packed = {f"{name}.{ending}": pack(data) for name, data in texts.items()}
        yield _Case(f"text.{ending}", codec.__name__, packed, partial(_unpack_alone, codec))
    yield _Case("zip", "zipfile", {"all.zip": as_zip(texts)}, _zip_alone)
    yield _Case("tar", "tarfile", {"all.tar": as_tar(texts)}, _tar_alone)
    pages = {f"{name}.html": _as_page(text) for name, text in books.items()}
    yield _Case("HTML", "selectolax", pages, lambda path: LexborHTMLParser(path.read_text("utf-8")).text())
    yield _Case("Avro", "fastavro", {"all.avro": as_avro(records)}, _avro_alone)
    yield _Case("JSON Lines", "json", {"all.jsonl": as_jsonl(records)}, _json_alone)
    for ending, delimiter in {"csv": ",", "tsv": "\t"}.items():
        table = {f"all.{ending}": as_csv(records, delimiter)}
        yield _Case(ending.upper(), "csv", table, partial(_csv_alone, delimiter))
    yield _Case("Parquet", "pyarrow", {"all.parquet": as_parquet(records)}, _parquet_alone)


def _document_cases(chapters: list[str], only: list[str]) -> Iterator[_Case]:
    for name, (library, ending, save, alone, is_one_file) in DOCUMENT_FORMATS.items():
        if not only or name in only:
            texts = ["".join(chapters)] if is_one_file else chapters
            yield _Case(name, library, {f"{at}{ending}": save(text) for at, text in enumerate(texts)}, alone)


def _text_alone(path: Path) -> object:
    return path.read_bytes().decode()


def _lines_alone(path: Path) -> None:
    with path.open(encoding="utf-8") as lines:
        _drain(lines)


def _unpack_alone(codec: Any, path: Path) -> object:
    with codec.open(path) as stream:
        return stream.read().decode()


def _zip_alone(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        _drain(archive.read(member).decode() for member in archive.infolist())


def _tar_alone(path: Path) -> None:
    with tarfile.open(path, "r|") as archive:
        _drain(stream.read().decode() for stream in map(archive.extractfile, archive) if stream)


def _as_page(text: str) -> bytes:
    paragraphs = html.escape(text).replace("\r\n", "\n").split("\n\n")
    return ("<!DOCTYPE html><title>A book</title>" + "".join(f"<p>{part}</p>\n" for part in paragraphs)).encode()


def _avro_alone(path: Path) -> None:
    with path.open("rb") as stream:
        _drain(fastavro.reader(stream))


def _json_alone(path: Path) -> None:
    with path.open(encoding="utf-8") as lines:
        _drain(map(json.loads, lines))


def _csv_alone(delimiter: str, path: Path) -> None:
    with path.open(encoding="utf-8", newline="") as lines:
        _drain(csv.reader(lines, delimiter=delimiter))


def _parquet_alone(path: Path) -> None:
    _drain(pq.ParquetFile(path).iter_batches(use_threads=False))


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare each reader with its library alone.")
    parser.add_argument("corpus", type=Path, help="a folder of text files")
    parser.add_argument("--only", nargs="+", default=[], choices=DOCUMENT_FORMATS, help="only these kinds of document")
    arguments = parser.parse_args()
    books = _sample(arguments.corpus)
    text = "".join(books.values()).replace("\r\n", "\n")[:_DOCUMENT_SAMPLE_CHARACTERS]
    chapters = [text[at : at + _DOCUMENT_CHARACTERS] for at in range(0, len(text), _DOCUMENT_CHARACTERS)]
    rows = [_row(case, _megabytes(books.values())) for case in ([] if arguments.only else _cases(books))]
    rows += [_row(case, _megabytes(chapters)) for case in _document_cases(chapters, arguments.only)]
    print_table(["Format", "Library", "MB/s", "Share"], rows)


def _megabytes(texts: Iterable[str]) -> float:
    return sum(len(text.encode()) for text in texts) / 1e6


if __name__ == "__main__":
    main()
