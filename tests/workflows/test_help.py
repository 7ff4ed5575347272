import re
import subprocess
import sys
from collections import Counter
from dataclasses import fields

from improbable.readers.options import ReadOptions
from workflows import Everything, TfIdf
from workflows.base.help import help_for


def flags_in(text):
    return Counter(re.findall(r"^  --([\w-]+)", text, re.MULTILINE))


def test_help_lists_each_option_once_and_loads_no_arrays():
    command = [sys.executable, "-X", "importtime", "-m", "luigi", "--module", "workflows", "TfIdf", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    names = [name.replace("_", "-") for name in TfIdf.get_param_names(include_significant=True)]
    assert flags_in(done.stdout) == Counter([*names, "workers", "local-scheduler"])
    assert not re.search(r"\| +(numpy|pyarrow)$", done.stderr, re.MULTILINE)


def test_options_stand_under_their_headings():
    sections = {text.partition(":")[0]: flags_in(text) for text in help_for(Everything).split("\n\n")}
    assert {field.name.replace("_", "-") for field in fields(ReadOptions)} <= sections["Reading the corpus"].keys()
    assert "idf" in sections["tf-idf"] and "reducers" in sections["Hadoop"] and "corpus" in sections["The run"]
