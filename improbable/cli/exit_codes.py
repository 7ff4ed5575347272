"""What a command's exit status means. 0 says that the results are complete and current."""

from improbable.errors import FolderInUseError, MissingInputError, OptionError

BAD_OPTION = 2
INTERRUPTED = 130

# By their names in Luigi's [retcode] section, which may change them. Luigi's own defaults are all 0.
_DEFAULTS = {"task_failed": 1, "scheduling_error": 1, "not_run": 1, "missing_data": 3, "already_running": 5}
_NAMES = {MissingInputError: "missing_data", FolderInUseError: "already_running"}


def retcode(name: str) -> int:
    from luigi.configuration import get_config

    return int(get_config().getint("retcode", name, _DEFAULTS[name]))


def exit_code(error: BaseException) -> int:
    if isinstance(error, OptionError):
        return BAD_OPTION
    return retcode(next((name for kind, name in _NAMES.items() if isinstance(error, kind)), "task_failed"))
