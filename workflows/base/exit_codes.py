"""What a run's exit status means. 0 says that the results are complete and current."""

from luigi.retcodes import retcode

from improbable.errors import FolderInUseError, MissingInputError, OptionError

BAD_OPTION = 2
INTERRUPTED = 130

# Defaults for Luigi's own [retcode] section, where all but one would be 0.
RETCODES = {
    "task_failed": 1,
    "scheduling_error": 1,
    "not_run": 1,
    "missing_data": 3,
    "unhandled_exception": 4,
    "already_running": 5,
}


def exit_code(error: BaseException) -> int:
    codes = retcode()
    kinds = {OptionError: BAD_OPTION, MissingInputError: codes.missing_data, FolderInUseError: codes.already_running}
    return int(next((code for kind, code in kinds.items() if isinstance(error, kind)), codes.task_failed))
