"""The corpora that are timed, each made once from the shared data and kept in a scratch folder."""

import gzip
import os
import string
import sys
import tarfile
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
import regex

from benchmarks.saving import as_avro

SHARED = Path(__file__).parents[2] / "shared"
SCRATCH = Path(os.environ.get("IMPROBABLE_BENCH_DIR", Path(__file__).parents[1] / "build" / "bench"))


def check_setup() -> None:
    if not SHARED.exists():
        sys.exit(f"The benchmarks need the corpora in {SHARED}; see docs/performance.md.")
    SCRATCH.mkdir(parents=True, exist_ok=True)


def made_once(make: Callable[[Path], None]) -> Callable[[], Path]:
    def folder() -> Path:
        path = SCRATCH / make.__name__
        if not path.exists():
            (draft := path.with_suffix(".draft")).mkdir(parents=True, exist_ok=True)
            make(draft)
            draft.rename(path)
        return path

    return folder


def _for_peers_too(text: str) -> bytes:
    """The peers skip the rarer rules. Applying those beforehand lets the results be compared exactly."""
    return regex.sub(r"(?<!^)[\p{Cf}ʼ]", "", unicodedata.normalize("NFKC", text)).replace("Σ", "σ").encode()


@made_once
def eight_books(folder: Path) -> None:
    for path in (SHARED / "data/eight-texts").iterdir():
        (folder / path.stem).write_bytes(_for_peers_too(gzip.decompress(path.read_bytes()).decode("latin-1")))


@made_once
def novels(folder: Path) -> None:
    with tarfile.open(SHARED / "data/novels.tar.xz") as archive:
        for member in archive:
            if file := archive.extractfile(member):
                (folder / Path(member.name).name).write_bytes(_for_peers_too(file.read().decode()))


def _pieces(count: int) -> Iterator[str]:
    """The novels cut between words into pieces of about equal length."""
    text = "\n".join(path.read_text("utf-8-sig") for path in sorted(novels().iterdir()))
    start = 0
    for number in range(1, count + 1):
        stop = text.find(" ", max(start + 1, number * (len(text) - 1000) // count))
        yield text[start:stop]
        start = stop


@made_once
def small_files(folder: Path) -> None:
    for number, text in enumerate(_pieces(40_000)):
        (folder / f"{number:05}.txt").write_text(text, "utf-8")


@made_once
def records(folder: Path) -> None:
    """One Avro file, and the same records as Parquet for the peers."""
    rows = [{"id": f"r{n}", "author": None, "title": None, "text": text} for n, text in enumerate(_pieces(1_000_000))]
    (folder / "records.avro").write_bytes(as_avro(rows, ("string", "null")))
    pq.write_table(pa.Table.from_pylist(rows).select(["id", "text"]), folder / "records.parquet", row_group_size=50_000)


def _write_ten_copies(folder: Path, texts: dict[str, bytes]) -> None:
    """Each copy has its alphabet rotated, so that the vocabulary grows with the corpus."""
    lower, upper = string.ascii_lowercase.encode(), string.ascii_uppercase.encode()
    for turn in range(10):
        rotation = bytes.maketrans(lower + upper, lower[turn:] + lower[:turn] + upper[turn:] + upper[:turn])
        for name, text in texts.items():
            (folder / f"{turn}-{name}").write_bytes(_for_peers_too(text.translate(rotation).decode()))


@made_once
def tenfold(folder: Path) -> None:
    _write_ten_copies(folder, {path.name: path.read_bytes() for path in novels().iterdir()})


@made_once
def news(folder: Path) -> None:
    with (SHARED / "data/reuters.avro").open("rb") as file:
        stories: list[Any] = list(fastavro.reader(file))
    texts = (f"{story['title'] or ''}\n{story['text'] or ''}".encode() for story in stories)
    _write_ten_copies(folder, {f"{number:05}.txt": text for number, text in enumerate(texts)})


@made_once
def cyrillic(folder: Path) -> None:
    """Every other novel with its Latin letters swapped for Cyrillic ones, which take two bytes each."""
    letters = "абцдефгхийклмнопщрстужвчыз"
    respelling = str.maketrans(string.ascii_letters, letters + letters.upper())
    for path in sorted(novels().iterdir())[::2]:
        (folder / path.name).write_bytes(_for_peers_too(path.read_bytes().decode().translate(respelling)))


# For each, what Improbable reads and what the peers read.
CORPORA: dict[str, Callable[[], tuple[Path, Path]]] = {
    "eight books": lambda: (eight_books(), eight_books()),
    "novels": lambda: (novels(), novels()),
    "Cyrillic": lambda: (cyrillic(), cyrillic()),
    "small files": lambda: (small_files(), small_files()),
    "news": lambda: (news(), news()),
    "records": lambda: (records() / "records.avro", records() / "records.parquet"),
    "novels × 10": lambda: (tenfold(), tenfold()),
}
