"""Luigi targets for a stage, a published result and the report. Each exists only while it is whole and current."""

import io
from typing import IO, Any

import luigi

from improbable.errors import MissingInputError
from improbable.report.site import Site
from improbable.storage.publishing import Publication
from improbable.storage.workspace import Workspace


class StageTarget(luigi.Target):
    def __init__(self, workspace: Workspace, stage: str, fingerprint: str, run: str | None) -> None:
        self.path = workspace.receipt_path(stage, fingerprint)
        self._workspace, self._key, self._run = workspace, (stage, fingerprint), run

    def exists(self) -> bool:
        receipt = self._workspace.receipt(*self._key)
        return receipt is not None and self._run in (None, receipt.run) and self._workspace.is_intact(receipt)

    def __str__(self) -> str:
        return self.path


class PublishedTarget(luigi.Target):
    def __init__(self, publication: Publication, staged: luigi.Target, fingerprint: str, run: str | None) -> None:
        self.publication, self.path = publication, publication.path
        self._staged, self._fingerprint, self._run = staged, fingerprint, run

    def exists(self) -> bool:
        receipt = self.publication.receipt()
        if not receipt or receipt["fingerprint"] != self._fingerprint or self._run not in (None, receipt["run"]):
            return False
        return self.publication.is_intact(receipt) and self._staged.exists()

    def open(self, mode: str = "r") -> IO[Any]:
        """The published file, on either engine: as text, or with "rb" as bytes."""
        if mode not in ("r", "rt", "rb"):
            raise ValueError(f"A result can only be read, with mode 'r' or 'rb', not {mode!r}.")
        if not self.exists():
            raise MissingInputError(f"{self.path} is missing or out of date. Run its task.")
        file = self.publication.open()
        return file if mode == "rb" else io.TextIOWrapper(file, "utf-8", newline="")

    def __str__(self) -> str:
        return self.path


class SiteTarget(PublishedTarget):
    def exists(self) -> bool:
        receipt = super().exists() and self.publication.receipt()
        return bool(receipt and Site(self.publication).is_intact(receipt["data"]))
