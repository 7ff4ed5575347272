"""search, concordance and trend on the command line, and as tables."""

import csv
import io
import json
from importlib import import_module

import pytest
from harness import Project
from rich.cells import cell_len

from improbable.cli.main import build_parser

RECORDS = [
    {
        "id": "a",
        "title": "Tide tables",
        "date": "2024-05-01",
        "text": "The spring\ntide came in. A spring tide is high.",
    },
    {"id": "b", "date": "2026-01-01", "text": "漢字漢字漢字 spring tide, said the hermit", "desk": "night"},
    {"id": "c", "text": "Spring came, then the spring tide."},
    {"id": "d", "date": "2026-02-01", "text": "The tide in spring."},
    *({"id": f"many {number}", "text": 'She said "gull".'} for number in range(50)),
]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("queries")).write({"r.jsonl": "\n".join(map(json.dumps, RECORDS))})
    project.run("TfIdf")
    return project


@pytest.fixture
def improbable(project, capfd, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")

    def run(*words):
        arguments = build_parser().parse_args([*words, "--output-dir", str(project.folder / "output")])
        import_module(f"improbable.cli.commands.{arguments.command}").run(arguments)
        return capfd.readouterr().out

    return run


def rows(printed, separator="\t"):
    return list(csv.DictReader(io.StringIO(printed), delimiter=separator))


def test_every_format_has_the_title_and_the_passage(improbable):
    tsv, as_csv, jsonl = (improbable("search", "high", "--format", each) for each in ("tsv", "csv", "jsonl"))
    for (row,) in (rows(tsv), rows(as_csv, ","), [json.loads(jsonl)]):
        assert (row["title"], row["passage"]) == ("Tide tables", "The spring tide came in. A spring tide is high.")


def test_a_table_can_be_piped(improbable):
    shown = improbable("search", "high", "--format", "table")
    assert shown.endswith(
        "a  Tide tables\n    The spring tide came in. A spring tide is [high].\n\n1 document found.\n"
    )


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["tide", "-hermit", "-high"], "cd"),
        (["-hermit", "tide", "--since", "2026"], "d"),
        (["tide", "-spring tide"], "d"),
        (['"spring tide"'], "abc"),
        (["spring tide"], "abcd"),
        (["spring tide", "qqqq"], "abc"),
        (["tide", "--where", "desk=night"], "b"),
        (["tide", "--where", "year=2024", "--where", "year=2026"], "abd"),
        (["hermit", "---", "-", "--?"], "b"),
    ],
    ids=str,
)
def test_signs_and_quotes_get_past_the_shell(improbable, words, expected):
    assert "".join(sorted(row["doc"] for row in rows(improbable("search", *words)))) == expected


def test_a_program_gets_every_match_and_a_table_ten(improbable):
    printed = improbable("search", "gull")
    assert printed.startswith('"doc"\t')
    assert [row["passage"] for row in rows(printed)] == ['She said "gull".'] * 50
    assert improbable("search", "gull", "--format", "table").count("[gull]") == 10


@pytest.mark.parametrize("options", [(), ("--sort", "left"), ("--width", "5")], ids=str)
def test_a_concordance_is_aligned(improbable, options):
    shown = improbable("concordance", "spring", "tide", "--format", "table", *options).splitlines()
    lines = [line for line in shown if "[spring tide]" in line]
    assert (len(lines), shown[-1]) == (4, "4 occurrences in 3 documents.")
    assert len({cell_len(line.partition("[")[0]) for line in lines}) == 1
    assert max(map(cell_len, shown)) <= 60


def test_a_concordance_for_a_program(improbable):
    printed = improbable("concordance", "spring tide", "--doc", "a", "--width", "4")
    assert printed == "doc\tleft\tmatch\tright\na\tThe \tspring tide\t cam\na\t. A \tspring tide\t is \n"


def test_a_trend_has_bars_and_empty_periods(improbable):
    assert improbable("trend", "spring tide", "--group-by", "year", "--format", "table").splitlines() == [
        "year  count  documents  per million",
        "2024      2          1    166,666.7  " + "█" * 22,
        "2025      0          0          0.0",
        "2026      1          1     83,333.3  " + "█" * 11,
        "Left out 1 occurrence in documents that have no year.",
    ]
