"""`--help` for our tasks: each option once, in groups. Luigi's own would list it again as `--Task-option`."""

import inspect
from argparse import SUPPRESS, ArgumentParser, HelpFormatter
from collections import defaultdict
from functools import partial

import luigi

from improbable.cli.arguments import CONFIG_SECTION
from improbable.runtime.flags import flag_of
from workflows.base.parameters import Group, Setting, Switch


def usage_of(task: type[luigi.Task]) -> str:
    module = "workflows" if task.__module__.startswith("workflows.") else task.__module__
    return f"luigi --module {module} {task.get_task_family()} [--help] [OPTION ...]"


def help_for(task: type[luigi.Task]) -> str:
    family = task.get_task_family()
    parser = ArgumentParser(
        usage=usage_of(task),
        description=inspect.getdoc(task),
        epilog=f"Each may stand in luigi.cfg, under [{CONFIG_SECTION}] or [{family}]. --help-all adds Luigi's own.",
        formatter_class=partial(HelpFormatter, max_help_position=32, width=120),
        add_help=False,
    )
    groups = defaultdict(list)
    for name, parameter in task.get_params():
        if parameter.description != SUPPRESS:
            groups[getattr(parameter, "group", "") or family].append((name, parameter))
    own = [title for title in groups if title not in list(Group)]
    for title in (Group.RUN, *own, *list(Group)[1:]):
        section = parser.add_argument_group(title)
        for name, parameter in groups[title]:
            text = parameter.help() if isinstance(parameter, Setting) else parameter.description or ""
            if isinstance(parameter, Switch | luigi.BoolParameter):
                section.add_argument(flag_of(name), action="store_true", help=text.replace("%", "%%"))
            else:
                metavar = getattr(parameter, "metavar", "VALUE")
                section.add_argument(flag_of(name), metavar=metavar, help=text.replace("%", "%%"))
        if title == Group.RUN:
            section.add_argument("--workers", metavar="N", help="How many tasks run at once (default: 1)")
            section.add_argument("--local-scheduler", action="store_true", help="Do not look for luigid")
    return parser.format_help()
