"""An option's name on a command line, and a task's name as a stage."""

import re


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def stage_of(task: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", task).lower()
