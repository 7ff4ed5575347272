"""The docs' examples, run as they are written."""

import os
import re
import shutil

from harness import ROOT

from examples import blocks, execute, save_modules


def test_the_python_page(tmp_path):
    for language, text in save_modules("docs/python.md", tmp_path):
        execute(language, text, tmp_path)
    published = (tmp_path / "results/key_phrases.tsv").read_text().splitlines()
    digest = (tmp_path / "digest.tsv").read_text().splitlines()
    assert digest and digest == [line for line in published if line.split("\t")[1] == "1"]
    assert "harbour wall" in (tmp_path / "nightly.tsv").read_text()


def test_the_readme(tmp_path):
    """`make` and the virtual environment are test_install's, and Hadoop is the engines' tests'."""
    shutil.copy(ROOT / "luigi.cfg", tmp_path)
    for folder in ("examples/corpus", "books"):
        shutil.copytree(ROOT / "examples/corpus", tmp_path / folder)
    (tmp_path / "books/camp.txt").write_text("He took flint and tinder from his pouch.")
    first, *others = (text for _, text in blocks("README.md"))
    printed = execute("sh", re.search(r"luigi --module .*", first)[0], tmp_path).stdout
    assert f"```\n{printed}```" in (ROOT / "README.md").read_text()
    commands = [line for text in others for line in text.splitlines() if re.match("luigi|improbable", line)]
    script = "\n".join(line for line in commands if "hdfs://" not in line)
    assert "camp" in execute("sh", script, tmp_path, env=os.environ | {"HOME": str(tmp_path)}).stdout
    assert (tmp_path / "output/report/index.html").exists()


def test_the_tour(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    _, asked, before, after, followed_up = (execute(*each, tmp_path).stdout for each in blocks("docs/tour.md"))
    assert (tmp_path / "tour/report/index.html").exists()
    assert "fog bell" in asked
    digest = re.search(r"```text\n(.*)\n", (ROOT / "docs/tour.md").read_text())[1]
    assert digest in after
    assert "amber" not in before
    assert "2026-03-10\t0\t0\t0\n2026-03-11\t7\t7\t" in followed_up
