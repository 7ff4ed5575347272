"""A corpus that every checkout has: the examples' four texts and 150 tickets."""

from harness import ROOT, Project


def example_project(folder):
    paths = [*(ROOT / "examples" / "corpus").iterdir(), ROOT / "examples" / "tickets.jsonl"]
    return Project(folder).write({path.name: path.read_bytes() for path in paths})
