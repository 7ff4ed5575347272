"""Where code comes from: our own three packages, and the modules that a user's stage is made of."""

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path

OUR_PACKAGES = ("improbable", "jobs", "workflows")
# The folder that holds them.
ROOT = Path(__file__).parents[2]
_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}


def shadowing_modules() -> dict[str, str]:
    """Other people's modules that an import of one of our packages would find first, with their files."""
    origins = {name: spec.origin for name in OUR_PACKAGES if (spec := find_spec(name)) and spec.origin}
    return {name: path for name, path in origins.items() if Path(path).resolve() != _init_of(name)}


def source_files(module: str) -> dict[str, Path]:
    """A user's module and those of theirs that it imports, however indirectly, by their paths in an archive.

    Installed libraries are left out, unless the module is part of one.
    """
    files: dict[str, Path] = {}
    waiting, seen = [module], set()
    while waiting:
        name = waiting.pop()
        top = name.partition(".")[0]
        if name in seen or not name or top in OUR_PACKAGES or top in sys.stdlib_module_names:
            continue
        seen.add(name)
        waiting.append(parent := name.rpartition(".")[0])
        path = _source_of(name)
        if path and (top == module.partition(".")[0] or _LIBRARY_FOLDERS.isdisjoint(path.parts)):
            is_package = path.name == "__init__.py"
            files[name.replace(".", "/") + ("/__init__.py" if is_package else ".py")] = path
            waiting += _imported_names(path, name if is_package else parent)
    return dict(sorted(files.items()))


def _init_of(package: str) -> Path:
    return (ROOT / package / "__init__.py").resolve()


def _source_of(name: str) -> Path | None:
    """Found without importing anything."""
    if name in sys.modules:
        origin = getattr(sys.modules[name], "__file__", None)
    else:
        top, *inner = name.split(".")
        spec = None
        with suppress(ValueError):
            spec = find_spec(top)
        for part in inner:
            spec = spec and PathFinder.find_spec(part, list(spec.submodule_search_locations or []))
        origin = spec and spec.origin
    return Path(origin) if origin and origin.endswith(".py") and Path(origin).is_file() else None


def _imported_names(path: Path, package: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(path.read_bytes(), path)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                source = resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{source}.{alias.name}" for alias in node.names)
