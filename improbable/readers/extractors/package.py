"""The zip files that Office, OpenDocument and EPUB documents are, and the properties stated in them."""

import io
import zipfile
from typing import Any
from xml.etree.ElementTree import Element

from improbable.readers.extractors.titles import stated
from improbable.readers.extractors.xml_tree import first_line, line_of, parse
from improbable.readers.limits import too_large
from improbable.readers.options import ReadOptions

_MARKUP = (".xml", ".rels", ".html", ".xhtml", ".htm", ".opf")


def open_package(data: bytes, options: ReadOptions) -> tuple[zipfile.ZipFile, int]:
    """With the size of its markup, unpacked, to which the limit on one document applies."""
    package = zipfile.ZipFile(io.BytesIO(data))
    size = sum(member.file_size for member in package.infolist() if member.filename.lower().endswith(_MARKUP))
    if size > options.max_document_bytes:
        raise too_large(options)
    return package, size


def read_part(package: zipfile.ZipFile, name: str, options: ReadOptions) -> bytes:
    if package.getinfo(name).file_size > options.max_document_bytes:
        raise too_large(options)
    return package.read(name)


def properties(listing: Element) -> tuple[str, dict[str, Any]]:
    """The title and the rest, from Dublin Core. In OpenDocument, `creator` and `date` are of the last edit."""
    authors = listing.findall(".//initial-creator") or listing.findall(".//creator")
    return stated(first_line(listing, ".//title")), {
        "author": [stated(line_of(author)) for author in authors],
        "date": first_line(listing, ".//created", ".//creation-date", ".//date"),
    }


def office_properties(package: zipfile.ZipFile) -> tuple[str, dict[str, Any]]:
    for name in ("docProps/core.xml", "meta.xml"):
        if name in package.NameToInfo and (data := package.read(name)):
            return properties(parse(data))
    return "", {}
