"""A user's own stage, starting from the recipe in docs/extending.md."""

import re

import pytest
from harness import hdfs_folder

from examples import execute, save_modules
from improbable.runtime.packages import source_files


@pytest.fixture
def commands(tmp_path):
    ((_, text),) = save_modules("docs/extending.md", tmp_path)
    return text


def expected(folder, letters):
    words = {path.stem: re.findall(r"\w+", re.sub("['’]", "", path.read_text())) for path in folder.glob("texts/*")}
    return {doc: sum(len(word) >= letters for word in found) for doc, found in words.items()}


def counts(done):
    rows = done.stdout.partition("doc\tlong_words\n")[2].splitlines()
    return {doc: int(count) for doc, count in map(str.split, rows)}


def move_the_measure_to_a_helper(folder, body):
    job = folder / "long_words_job.py"
    job.write_text(job.read_text().replace("pc.utf8_length(terms)", "measure(terms)"))
    job.write_text("from helpers.measures import measure\n" + job.read_text().split("import measure\n")[-1])
    (folder / "helpers").mkdir(exist_ok=True)
    (folder / "helpers/measures.py").write_text(f"import pyarrow.compute as pc\ndef measure(terms): return {body}\n")


def test_the_recipe_follows_its_parameter_and_its_code(tmp_path, commands):
    assert counts(execute("sh", commands, tmp_path)) == expected(tmp_path, 9)
    assert counts(execute("sh", commands.replace("--letters 9", ""), tmp_path)) == expected(tmp_path, 8)
    for extra in (2, 3):
        move_the_measure_to_a_helper(tmp_path, f"pc.add(pc.utf8_length(terms), {extra})")
        assert counts(execute("sh", commands, tmp_path)) == expected(tmp_path, 9 - extra)
    receipts = {path: path.stat().st_mtime_ns for path in tmp_path.glob("results/.improbable/receipts/long_words*")}
    execute("sh", commands, tmp_path)
    assert receipts and receipts == {path: path.stat().st_mtime_ns for path in receipts}


def test_two_stages_share_no_rows(tmp_path, commands):
    (tmp_path / "more.py").write_text(
        "import luigi, long_words, workflows\n"
        "class HugeWords(long_words.LongWords): letters = 11\n"
        "class TfIdf(long_words.LongWords): pass\n"
        "class LongWords(long_words.LongWords): letters = 3\n"
        "class Both(luigi.WrapperTask):\n"
        "    other = luigi.Parameter()\n"
        "    def requires(self):\n"
        "        kinds = long_words.LongWords, globals()[self.other]\n"
        "        return [kind(corpus='texts', output_dir='results') for kind in kinds]\n"
    )
    both = "PYTHONPATH=. luigi --module more Both --other"
    execute("sh", f"{both} HugeWords", tmp_path)
    for stage, letters in (("long_words", 8), ("huge_words", 11)):
        printed = execute("sh", f"improbable cat {stage} --output-dir results", tmp_path)
        assert counts(printed) == expected(tmp_path, letters)
    assert "would both be the stage long_words" in execute("sh", f"{both} LongWords", tmp_path, status=2).stderr
    ours = "PYTHONPATH=. luigi --module more TfIdf --corpus texts"
    assert "would both be the stage tf_idf" in execute("sh", ours, tmp_path, status=2).stderr


def test_run_returns_its_rows(tmp_path, commands):
    call = "improbable.run('LongWords', 'texts', module='long_words')"
    script = f"import improbable; print(sum({call}['long_words'].to_pylist()))"
    assert int(execute("python", script, tmp_path).stdout) == sum(expected(tmp_path, 8).values())


def test_a_users_modules_are_found_without_being_imported(tmp_path, monkeypatch):
    files = {
        "shop/__init__.py": "raise SystemExit",
        "shop/job.py": "import json, numpy, jobs.base\nfrom . import near\ndef later():\n    import loose",
        "shop/near.py": "from .job import later",
        "shop/unused.py": "",
        "loose.py": "",
    }
    (tmp_path / "shop").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    assert source_files("shop.job").keys() == files.keys() - {"shop/unused.py"}


def test_the_recipe_on_hadoop(tmp_path, commands, cluster):
    move_the_measure_to_a_helper(tmp_path, "pc.utf8_length(terms)")
    done = execute("sh", commands.replace("results", hdfs_folder()), tmp_path, env=cluster)
    assert counts(done) == expected(tmp_path, 9)
