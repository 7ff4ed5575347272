"""A report stays small, however large a term, a gap or a title is."""

import json

HUGE = 300_000


def test_huge_terms_gaps_and_titles_are_cut_short(project):
    records = [
        {"id": "term", "text": f"one two {'x' * HUGE} three {'é' * HUGE}"},
        {"id": "gap", "text": f"copper{'.' * HUGE}kettle{' ' * HUGE}lid"},
        {"id": "invisible", "text": f"The cop{chr(0xAD) * HUGE}per pan."},
        {"id": "title", "title": "t" * HUGE, "author": "a" * HUGE, "text": "short"},
    ]
    project.write({"huge.jsonl": "\n".join(map(json.dumps, records))}).run("Report")
    data = "".join(path.read_text() for path in project.folder.glob("output/report/*/[cp]*-*.js"))
    assert f"two {'x' * 100}… three" in data
    assert sum(path.stat().st_size for path in project.folder.glob("output/report/*/*")) < HUGE // 3
    assert len(project.improbable("show", "term").stdout) < 20_000
