"""Luigi's command line, where it names one of our tasks: a short --help, and one-line errors."""

import sys
from argparse import ArgumentParser, Namespace
from difflib import get_close_matches
from functools import cache

from luigi.cmdline_parser import CmdlineParser
from luigi.task_register import Register

from improbable.cli.arguments import refuse, refuse_repeats
from improbable.runtime import console
from workflows.base.help import help_for, usage_of
from workflows.base.task import CorpusTask

_luigis_parser = CmdlineParser._build_parser
_luigis_help = CmdlineParser._possibly_exit_with_help


def install() -> None:
    CmdlineParser._build_parser = staticmethod(_build_parser)  # type: ignore[method-assign]
    CmdlineParser._possibly_exit_with_help = staticmethod(_possibly_exit_with_help)  # type: ignore[method-assign]


def _build_parser(root_task: str | None = None, help_all: bool = False) -> ArgumentParser:
    return _parser_for(tuple(Register._get_reg().items()), root_task, help_all)


@cache
def _parser_for(tasks: tuple[object, ...], root_task: str | None, help_all: bool) -> ArgumentParser:
    """Luigi asks for it nine times a run, and our tasks add hundreds of flags to it."""
    parser = _luigis_parser(root_task, help_all)
    if task := _our_task(root_task):
        parser.usage = usage_of(task)
        refuse_repeats(parser)
    return parser


def _possibly_exit_with_help(parser: ArgumentParser, arguments: Namespace) -> None:
    name = arguments.root_task
    if arguments.core_module == "workflows" and name and name not in Register.task_names():
        guesses = get_close_matches(name, Register.task_names()) or ["Everything"]
        refuse(f"There is no task {name!r}. Did you mean {' or '.join(guesses)}?")
    if arguments.core_help and (task := _our_task(name)):
        console.tell(help_for(task).rstrip())
        sys.exit()
    _luigis_help(parser, arguments)


def _our_task(name: str | None) -> type[CorpusTask] | None:
    task = Register._get_reg().get(name)
    return task if isinstance(task, type) and issubclass(task, CorpusTask) else None
