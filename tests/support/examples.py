"""Running the examples of a page of the docs, in a folder that stands for a user's project."""

import os
import re
import shutil
import subprocess
import sys

from harness import BIN, ROOT


def blocks(page):
    """Each example's language and text."""
    return re.findall(r"^```(python|sh)\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


def save_modules(page, folder):
    """An example whose first line is `# name.py` is a file of the project. Returns the other examples."""
    shutil.copytree(ROOT / "examples/corpus", folder / "texts")
    others = []
    for language, text in blocks(page):
        if named := re.match(r"# (\w+\.py)\n", text):
            (folder / named[1]).write_text(text)
        else:
            others.append((language, text))
    return others


def execute(language, text, folder, status=0, env=os.environ):
    command = [sys.executable, "-c", text] if language == "python" else ["bash", "-ec", text]
    # Python would take a module that is edited within a second, to the same length, from its cache.
    env = {**env, "PATH": f"{BIN}{os.pathsep}{env['PATH']}", "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done
