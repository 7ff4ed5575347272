"""What `show --group` and `explain --group` share."""

from argparse import Namespace

from improbable.cli import terminal
from improbable.distinctive import EARLIER, REST
from improbable.query.groups import Groups
from improbable.query.results import Results


def open_group(arguments: Namespace) -> tuple[Groups, str]:
    results = Results(arguments.output_dir)
    groups = Groups(results, results.receipt("distinctive_phrases"))
    return groups, groups.name_of(terminal.typed(arguments.group))


def others_in(groups: Groups) -> str:
    settings = groups.receipt.settings
    names = {REST: "the rest", EARLIER: f"earlier {settings['group_by'].lower()}s"}
    return names.get(settings["against"], settings["against"])
