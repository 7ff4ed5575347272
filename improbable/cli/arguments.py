"""Rules that the `improbable` command and the tasks' command line share."""

import re
import sys
from argparse import ArgumentParser, Namespace, _StoreAction
from typing import Any, NoReturn

from improbable.cli.exit_codes import BAD_OPTION
from improbable.runtime import console

CONFIG_SECTION = "improbable"
DEFAULT_OUTPUT_DIR = "output"


def refuse(message: str) -> NoReturn:
    console.error(message)
    sys.exit(BAD_OPTION)


def refuse_repeats(parser: ArgumentParser) -> None:
    """argparse would let an option's second value replace its first."""
    for action in parser._actions:
        if type(action) is _StoreAction and action.option_strings:
            action.__class__ = _StoreOnce


def allow_leading_hyphens(parser: ArgumentParser) -> None:
    """argparse would take the `-brazil` of `coffee -brazil` for an option."""
    as_option = parser._parse_optional

    def parse(arg_string: str) -> Any:
        return as_option(arg_string) if re.match(r"-h$|--[a-z][a-z-]*(=|$)", arg_string) else None

    parser._parse_optional = parse  # type: ignore[method-assign]


class _StoreOnce(_StoreAction):
    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, flag: str | None = None) -> None:
        first = vars(namespace).setdefault("_first_values", {}).setdefault(self.dest, values)
        if first != values:
            advice = "Name one folder or glob that holds both." if flag == "--corpus" else "Give it once."
            refuse(f"{flag} is given twice, as {first} and as {values}. {advice}")
        super().__call__(parser, namespace, values, flag)
