"""A result's public face: one tab-separated file at a fixed path, replaced atomically, with a receipt beside it."""

import os
from collections.abc import Iterable
from typing import Any, BinaryIO

from improbable.errors import UserError
from improbable.results import RESULTS
from improbable.storage.files import base_name
from improbable.storage.workspace import FORMAT_VERSION, Workspace

REPORT_STAGE = "report"
_RECEIPT_ENDING = ".receipt.json"


class Publication:
    def __init__(self, workspace: Workspace, stage: str) -> None:
        self.workspace, self.stage = workspace, stage
        self.path = f"{workspace.output_dir}/" + ("report/index.html" if stage == REPORT_STAGE else f"{stage}.tsv")
        self.receipt_path = f"{workspace.output_dir}/{stage}{_RECEIPT_ENDING}"
        self._claim = workspace.path(f"claims/{stage}")

    def receipt(self) -> dict[str, Any] | None:
        values = self.workspace.read_json(self.receipt_path)
        return values if isinstance(values, dict) and values.get("written_by") == "improbable" else None

    def is_intact(self, receipt: dict[str, Any]) -> bool:
        return self._describe_file() == receipt["file"]

    def is_ours(self) -> bool:
        """While a result is being published, a claim stands in for its receipt."""
        return bool(self.receipt() or self.workspace.files.stat(self._claim))

    def check_ours(self) -> None:
        files = self.workspace.files
        if not self.is_ours():
            taken = [path for path in (self.path, self.receipt_path) if files.stat(path)]
            if taken:
                raise not_ours(taken[0])

    def publish(self, content: Iterable[bytes | memoryview], receipt: dict[str, Any]) -> None:
        from zlib_ng.zlib_ng import crc32

        checksum = 0
        with self.workspace.files.create(draft := self.workspace.new_path("draft")) as file:
            for chunk in content:
                file.write(chunk)
                checksum = crc32(chunk, checksum)
        self.put_in_place(draft, checksum, receipt)

    def put_in_place(self, draft: str, checksum: int, receipt: dict[str, Any]) -> None:
        self.check_ours()
        self.workspace.files.create(self._claim).close()
        self.workspace.put_in_place(draft, self.path)
        header = {"written_by": "improbable", "format": FORMAT_VERSION}
        self.workspace.write_json(
            self.receipt_path, header | receipt | {"file": self._describe_file(), "crc32": checksum}, indent=2
        )
        self.workspace.files.remove(self._claim)

    def open(self) -> BinaryIO:
        return self.open_with_receipt()[0]

    def open_with_receipt(self) -> tuple[BinaryIO, dict[str, Any]]:
        """Refuses a file that is not as it was published. A run may replace it meanwhile, hence the second try."""
        for _ in range(2):
            file = self.workspace.files.open(self.path)
            receipt = self.receipt()
            if receipt and self._matches(file, receipt):
                return file, receipt
            if not receipt or self.workspace.files.stat(self._claim):
                return file, {}
            file.close()
        raise UserError(
            f"{self.path} has been changed or cut since it was published. Run its task again to restore it."
        )

    def _matches(self, file: BinaryIO, receipt: dict[str, Any]) -> bool:
        """Copying changes a file's time just as editing does, so then its checksum decides. Format 1 has none."""
        from zlib_ng.zlib_ng import crc32

        matches = file.seek(0, os.SEEK_END) == receipt["file"]["bytes"]
        if matches and "crc32" in receipt and not self.is_intact(receipt):
            checksum = file.seek(0)
            while chunk := file.read(1 << 20):
                checksum = crc32(chunk, checksum)
            matches = checksum == receipt["crc32"]
        file.seek(0)
        return matches

    def _describe_file(self) -> dict[str, int] | None:
        entry = self.workspace.files.stat(self.path)
        return entry and {"bytes": entry.size, "modified_ns": entry.modified_ns}


def not_ours(path: str) -> UserError:
    return UserError(f"{path} was not written by Improbable. Move it, or use another --output-dir.")


def published(workspace: Workspace) -> dict[str, dict[str, Any]]:
    """The receipt of each result that has been published, those of a user's own tasks too."""
    found = workspace.files.glob(workspace.output_dir, f"*{_RECEIPT_ENDING}")
    stages = dict.fromkeys([*RESULTS, REPORT_STAGE, *sorted(base_name(each.path).partition(".")[0] for each in found)])
    receipts = {stage: Publication(workspace, stage).receipt() for stage in stages}
    return {stage: receipt for stage, receipt in receipts.items() if receipt and receipt["stage"] == stage}
