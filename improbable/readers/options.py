"""The settings that decide how files become documents."""

from dataclasses import dataclass

from improbable.errors import UserError


@dataclass(frozen=True)
class ReadOptions:
    id_field: str = "id"
    title_field: str = "title"
    text_field: str = "text"
    author_field: str = "author"
    encoding: str = ""  # Empty: detect it.
    doc_per_line: bool = False
    strip_gutenberg: bool = False
    skip_unreadable: bool = False
    max_document_mb: int = 256

    def __post_init__(self) -> None:
        if not self.text_field.strip():
            raise UserError("--text-field is empty; name the field that holds each document's text")
        if self.max_document_mb < 1:
            raise UserError(f"--max-document-mb is {self.max_document_mb}; give 1 or more")
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise UserError(
                f"--encoding {self.encoding!r} is not a known text encoding; "
                "give one such as utf-8, utf-16 or windows-1252, or leave it out to have it detected"
            ) from None

    @property
    def max_document_bytes(self) -> int:
        return self.max_document_mb << 20
