"""Options that were given for one result by name, for the tasks that rest on that result to pass on to it."""

import json
from argparse import SUPPRESS
from collections.abc import Iterator
from typing import Any

from workflows.base.parameters import Setting
from workflows.base.task import CorpusTask


class TaskSpecificOptions(Setting):
    """What --TfIdf-idf or [KeyPhrases] says, as JSON. Being an option itself, it reaches the receipt."""

    def __init__(self, *kinds: type[CorpusTask]) -> None:
        super().__init__("{}", SUPPRESS)
        self._kinds = kinds

    def _value_iterator(self, task_name: str, param_name: str) -> Iterator[tuple[Any, Any]]:
        given = {kind.name: kind.own_options(kind.set_by_name()) for kind in self._kinds}
        given = {name: {key: each[key] for key in each if key != param_name} for name, each in given.items()}
        yield json.dumps({name: options for name, options in given.items() if options}), None


def given_for(kind: type[CorpusTask], for_each_task: str) -> dict[str, Any]:
    return json.loads(for_each_task).get(kind.name, {})
