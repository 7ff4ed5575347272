"""Excel and OpenDocument workbooks: the rows, other than empty ones, of each sheet that is shown."""

import io
from typing import Any

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from improbable.readers.limits import ENCRYPTED, Refusal
from improbable.readers.options import ReadOptions


def extract(data: bytes, options: ReadOptions) -> dict[str, list[list[Any]]]:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError:
        raise Refusal(ENCRYPTED) from None
    return {
        sheet.name: [row for row in book.get_sheet_by_name(sheet.name).to_python() if row.count("") < len(row)]
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    }
