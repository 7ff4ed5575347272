"""`show --group` and `explain --group`, on the example tickets by day."""

import json
import math
import re

import pytest
from harness import ROOT, Project, on_terminal

INCIDENT = "--group", "2026-03-11"


@pytest.fixture(scope="module", params=["spread", "log-likelihood"])
def tickets(request, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("groups"), corpus=ROOT / "examples/tickets.jsonl")
    by_day = "--date-field", "created", "--group-by", "day", "--against", "earlier"
    project.run("DistinctivePhrases", *by_day, "--measure", request.param)
    return project


def rows_of(project, *command):
    return [json.loads(line) for line in project.improbable(*command, "--format", "jsonl").stdout.splitlines()]


def test_show_gives_each_phrase_a_passage_from_the_group_and_then_typical_documents(tickets):
    records = {each["id"]: each for each in map(json.loads, tickets.corpus.read_text().splitlines())}
    rows = rows_of(tickets, "show", *INCIDENT)
    phrases, typical = ([row for row in rows if row["section"] == name] for name in ("distinctive_phrases", "typical"))
    published = [row["phrase"] for row in tickets.rows("distinctive_phrases") if row["group"] == INCIDENT[1]]
    assert [row["phrase"] for row in phrases] == published
    assert all(records[row["doc"]]["created"].startswith(INCIDENT[1]) for row in rows)
    for row in phrases:
        assert row["phrase"] in row["passage"]
        assert row["passage"].strip("… ") in records[row["doc"]]["text"] + records[row["doc"]]["title"]
    assert len(typical) == 5 and "flashing amber light" in records[typical[0]["doc"]]["text"]

    page = on_terminal(tickets, "show", *INCIDENT)
    assert "20 documents · 497 terms · against earlier days (95 documents)" in page
    assert "[flashing amber light]" in page and records[typical[0]["doc"]]["title"] in page


def test_explain_shows_the_table_and_arithmetic_that_gives_the_published_score(tickets):
    steps = {row["quantity"]: row for row in rows_of(tickets, "explain", *INCIDENT, "Flashing", "amber light")}
    published = next(row for row in tickets.rows("distinctive_phrases") if row["group"] == INCIDENT[1])
    for name in ("score", "rank", "count", "documents", "other_count", "other_documents"):
        assert steps[name]["value"] == pytest.approx(published[name])
    assert steps["score"]["working"]
    for step in filter(lambda step: step["working"], steps.values()):
        arithmetic = step["working"].replace("×", "*").replace("^", "**")
        assert eval(arithmetic, {"ln": math.log}) == pytest.approx(step["value"], rel=1e-5)
    assert re.search(
        r"2026-03-11 +7 +490 .*\n +earlier days +0 +2,262", on_terminal(tickets, "explain", *INCIDENT, "amber light")
    )


def test_explain_says_why_a_phrase_is_not_listed(tickets):
    assert "a piece or a variant" in rows_of(tickets, "explain", *INCIDENT, "amber")[-1]["note"]
    assert "once or never" in tickets.improbable("explain", *INCIDENT, "direct debit", status=3).stderr
    assert "No document has it" in tickets.improbable("explain", *INCIDENT, "of the", status=3).stderr


def test_an_unknown_group_gets_the_nearest_names_and_an_empty_one_says_why(tickets):
    assert "Did you mean '2026-03-11'" in tickets.improbable("show", "--group", "2026-3-11", status=3).stderr
    assert "nothing in its language to compare" in on_terminal(tickets, "show", "--group", "2026-03-02")


def test_every_stage_that_cat_offers_can_be_printed(tickets):
    stages = set(json.loads((tickets.folder / "output/.improbable/latest.json").read_text()))
    assert {"phrase_candidates", "repeated_text", "document_fields"} <= stages
    printed = {stage: tickets.improbable("cat", stage).stdout for stage in stages}
    assert all(len(each.splitlines()) > 1 for each in printed.values())
    assert "flashing amber light" in printed["phrase_candidates"]
