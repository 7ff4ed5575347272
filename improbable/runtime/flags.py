"""An option's name on a command line."""


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")
