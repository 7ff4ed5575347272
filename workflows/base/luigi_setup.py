"""Changes to Luigi itself: safer defaults, and a quicker command line that tells mistakes in a line."""

import logging
import sys
from argparse import ArgumentParser, Namespace
from difflib import get_close_matches
from functools import cache

import luigi
from luigi.cmdline_parser import CmdlineParser
from luigi.task_register import Register

from improbable.errors import UserError
from improbable.runtime import console
from workflows.base import exit_codes
from workflows.base.help import help_for
from workflows.base.task import CorpusTask

# A user's luigi.cfg overrides any of these.
_DEFAULTS: dict[str, dict[str, object]] = {
    # Luigi's own lock is on the command line's spelling; ours is on the output folder.
    "core": {"log_level": "WARNING", "no_lock": True, "rpc_retry_wait": 2},
    "worker": {"check_complete_on_run": True},
    "retcode": dict(exit_codes.RETCODES),
}
_luigis_parser = CmdlineParser._build_parser
_luigis_help = CmdlineParser._possibly_exit_with_help


def install() -> None:
    config = luigi.configuration.get_config()
    for section, options in _DEFAULTS.items():
        for name, value in options.items():
            if not config.has_option(section, name):
                config.set(section, name, str(value))
    luigi.interface.core.ignore_unconsumed |= {"rpc_retry_wait"}
    logging.getLogger("luigi-interface").addFilter(_is_not_told_already)
    CmdlineParser._build_parser = staticmethod(_build_parser)  # type: ignore[method-assign]
    CmdlineParser._possibly_exit_with_help = staticmethod(_possibly_exit_with_help)  # type: ignore[method-assign]


def _possibly_exit_with_help(parser: ArgumentParser, arguments: Namespace) -> None:
    task = Register._get_reg().get(arguments.root_task)
    if arguments.core_help and isinstance(task, type) and issubclass(task, CorpusTask):
        console.tell(help_for(task).rstrip())
        sys.exit()
    _luigis_help(parser, arguments)


def _build_parser(root_task: str | None = None, help_all: bool = False) -> ArgumentParser:
    tasks = tuple(Register.task_names())
    if root_task and root_task not in tasks:
        guesses = get_close_matches(root_task, tasks) or ["Everything"]
        console.error(f"There is no task {root_task!r}. Did you mean {' or '.join(guesses)}?")
        sys.exit(exit_codes.BAD_OPTION)
    return _parser_for(tasks, root_task, help_all)


@cache
def _parser_for(tasks: tuple[str, ...], root_task: str | None, help_all: bool) -> ArgumentParser:
    """Luigi asks for it nine times a run, and it has a flag for each option of each task."""
    return _luigis_parser(root_task, help_all)


def _is_not_told_already(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], UserError))
