"""Publishing the report: a new folder of data, then the index.html that points to it, then away with older folders."""

import re
from importlib.resources import files as package_files
from typing import Any

from improbable.storage.files import base_name
from improbable.storage.permissions import restrict, take_permissions
from improbable.storage.publishing import Publication, not_ours

# Each data folder lists its own files, so they are known to be ours even after a run that died.
_CONTENTS = "contents.json"
_DATA_FOLDER = re.compile(r"data-[0-9a-f]{16}")
_SIGNATURE = b"<!doctype html>\n<!-- Written by Improbable. -->\n"
_CONTENTS_SIGNATURE = b'{"written_by": "improbable"'
_DATA_FILE = re.compile(r"(corpus|profiles|uses|catalogue-\d+|pages-\d+)\.js")
_SCRIPTS = ("elements", "filter", "overview", "groups", "list", "page", "report")
_ASSETS = ("report.css", *(f"{name}.js" for name in _SCRIPTS))


class Site:
    def __init__(self, publication: Publication) -> None:
        self._publication, self._workspace = publication, publication.workspace
        self._files, self._folder = publication.workspace.files, publication.path.rpartition("/")[0]

    def check_ours(self) -> None:
        folder, index = self._files.stat(self._folder), self._files.stat(self._publication.path)
        if folder and not folder.is_folder:
            raise not_ours(folder.path)
        if index and (index.is_folder or not self._is_signed(index.path, _SIGNATURE)):
            raise not_ours(index.path)
        self._publication.check_ours()

    def publish(self, draft: str, name: str, receipt: dict[str, Any]) -> None:
        for asset in _ASSETS:
            with self._files.create(f"{draft}/{asset}") as file:
                file.write(_asset(asset))
        contents = {"written_by": "improbable", "files": self._sizes(draft)}
        self._workspace.write_json(f"{draft}/{_CONTENTS}", contents)
        self.check_ours()
        self._files.make_folder(self._folder)
        for older in self._data_folders()[:1]:
            take_permissions(draft, older)
        restrict(draft, self._workspace.audience, deep=True)
        data = f"data-{name}"
        self._files.rename(draft, f"{self._folder}/{data}")
        index = _SIGNATURE + _asset("index.html").replace(b"{data}", data.encode())
        self._publication.publish([index], receipt | {"data": data})
        for folder in self._data_folders():
            if base_name(folder) != data:
                self._remove_ours(folder)

    def own_paths(self) -> list[str]:
        """The files that we wrote, and the folders that hold nothing else."""
        index = self._files.stat(self._publication.path)
        ours = [index.path] if index and not index.is_folder and self._is_signed(index.path, _SIGNATURE) else []
        ours += (f"{folder}/{name}" for folder in self._data_folders() for name in self._ours_in(folder))
        for folder in [*self._data_folders(), self._folder]:
            if (inside := {entry.path for entry in self._files.children(folder)}) and inside <= set(ours):
                ours.append(folder)
        return ours

    def is_intact(self, data: str) -> bool:
        """Nor is it while an older report lingers, as after a kill, with text that may since have been deleted."""
        if any(base_name(folder) != data and self._ours_in(folder) for folder in self._data_folders()):
            return False
        listed = self._listed(f"{self._folder}/{data}")
        return bool(listed) and listed.items() <= self._sizes(f"{self._folder}/{data}").items()

    def _is_signed(self, path: str, signature: bytes) -> bool:
        """A file that a power failure cut short is still ours."""
        with self._files.open(path) as file:
            return signature.startswith(file.read(len(signature)))

    def _listed(self, folder: str) -> dict[str, int]:
        contents = self._workspace.read_json(f"{folder}/{_CONTENTS}")
        return contents["files"] if isinstance(contents, dict) and contents.get("written_by") == "improbable" else {}

    def _sizes(self, folder: str) -> dict[str, int]:
        return {base_name(entry.path): entry.size for entry in self._files.children(folder) if not entry.is_folder}

    def _data_folders(self) -> list[str]:
        folders = (each.path for each in self._files.children(self._folder) if each.is_folder and not each.is_link)
        return [folder for folder in folders if _DATA_FOLDER.fullmatch(base_name(folder))]

    def _ours_in(self, folder: str) -> list[str]:
        """Where the list of files was cut short, they are known by their names."""
        present = self._sizes(folder).keys()
        if _CONTENTS not in present or not self._is_signed(f"{folder}/{_CONTENTS}", _CONTENTS_SIGNATURE):
            return []
        ours = self._listed(folder) or [*_ASSETS, *filter(_DATA_FILE.fullmatch, present)]
        return [*(present & ours), _CONTENTS]

    def _remove_ours(self, folder: str) -> None:
        ours = self._ours_in(folder)
        for name in ours:
            self._files.remove(f"{folder}/{name}")
        if ours and not list(self._files.children(folder)):
            self._files.remove(folder)


def _asset(name: str) -> bytes:
    return (package_files("improbable.report") / "assets" / name).read_bytes()
