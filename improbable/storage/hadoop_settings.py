"""A cluster's *-site.xml files, read as Hadoop's `Configuration` reads them: with includes, `final` and `${name}`."""

import getpass
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from improbable.errors import UserError

_VARIABLE = re.compile(r"\$\{([^}$ ]+)\}")
_ENVIRONMENT_VARIABLE = re.compile(r"env\.(.+?)(?:(:?-)(.*))?")
_MOST_SUBSTITUTIONS = 20
_RENAMED = {
    "fs.default.name": "fs.defaultFS",
    "dfs.block.size": "dfs.blocksize",
    "dfs.umaskmode": "fs.permissions.umask-mode",
}


def read_site(*names: str) -> dict[str, str]:
    """The settings of, say, "core" and "hdfs". A later one overrides an earlier one that is not final."""
    values: dict[str, str] = {}
    final: set[str] = set()
    folder = _configuration_folder()
    for path in (folder / f"{name}-site.xml" for name in names if folder):
        try:
            found = list(_properties(_parse(path), path)) if path.exists() else []
        except (OSError, RecursionError, expat.ExpatError) as error:
            raise UserError(f"{path} cannot be read ({error}). Mend it, or set HADOOP_CONF_DIR.") from None
        for fields in found:
            name = _RENAMED.get(fields["name"], fields["name"])
            if fields.get("value") and name not in final:
                values[name] = fields["value"]
            if fields.get("final") == "true":
                final.add(name)
    return {name: _expand(value, values) for name, value in values.items()}


def _configuration_folder() -> Path | None:
    if folder := os.environ.get("HADOOP_CONF_DIR"):
        return Path(folder)
    home = os.environ.get("HADOOP_HOME")
    return Path(home, "etc/hadoop") if home else None


def _parse(path: Path) -> Element:
    """ElementTree's own parser refuses external entities, which are the older way to include a file."""
    builder, parser = TreeBuilder(), expat.ParserCreate(namespace_separator="}")

    def include(context: str | None, base: str | None, name: str | None, public_id: str | None) -> int:
        return parser.ExternalEntityParserCreate(context).Parse(_beside(path, name or "").read_bytes(), True)

    parser.StartElementHandler = lambda tag, attributes: builder.start(tag.rpartition("}")[2], attributes)
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.ExternalEntityRefHandler = include
    parser.Parse(path.read_bytes(), True)
    return builder.close()


def _beside(path: Path, reference: str) -> Path:
    return path.parent / re.sub(r"^file:(//)?", "", reference)


def _properties(element: Element, path: Path) -> Iterator[dict[str, str]]:
    if element.tag == "property":
        fields = element.attrib | {child.tag: (child.text or "").strip() for child in element}
        if "name" in fields:
            yield fields
    elif element.tag == "include":
        included, fallback = _beside(path, element.get("href", "")), element.find("fallback")
        if fallback is None or included.exists():
            yield from _properties(_parse(included), included)
        else:
            yield from _properties(fallback, path)
    else:
        for child in element:
            yield from _properties(child, path)


def _expand(value: str, values: Mapping[str, str]) -> str:
    """A name that nothing defines stays as it is, for a JVM that may know it."""
    for _ in range(_MOST_SUBSTITUTIONS):
        if not (found := _VARIABLE.search(value)) or (meaning := _look_up(found[1], values)) is None:
            break
        value = value[: found.start()] + meaning + value[found.end() :]
    return value


def _look_up(name: str, values: Mapping[str, str]) -> str | None:
    if found := _ENVIRONMENT_VARIABLE.fullmatch(name):
        variable, operator, default = found.groups()
        value = os.environ.get(variable, default)
        return default if operator == ":-" and not value else value
    # Java's system properties come before the files'.
    options = f"{os.environ.get('HADOOP_OPTS', '')} {os.environ.get('HADOOP_CLIENT_OPTS', '')}"
    if given := re.findall(rf"(?<!\S)-D{re.escape(name)}=(\S*)", options):
        return given[-1]
    return getpass.getuser() if name == "user.name" else values.get(name)
