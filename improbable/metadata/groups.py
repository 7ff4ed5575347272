"""What `--group-by` means: a field, `author`, `language`, the `folder` of the file, or a period of the date."""

from collections.abc import Iterable
from datetime import date
from difflib import get_close_matches

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import codes_of, offsets_of, parent_indices
from improbable.errors import OptionError
from improbable.metadata.periods import PERIODS, field_behind, is_period
from improbable.metadata.schemas import kept_columns
from improbable.readers.fields import fold, list_names

TOP_FOLDER = "."


def column_behind(group_by: str, columns: Iterable[str], has_dates: bool) -> str:
    """Which of the documents' columns has the values to group by. Without dates, a field called `year` will do."""
    by_folded = {fold(name): name for name in columns}
    field = fold(group_by if not has_dates and fold(group_by) in by_folded else field_behind(group_by))
    return field if field in ("doc", "file", "language") else by_folded[next(iter(kept_columns([field])), field)]


def groups_of(group_by: str, values: pa.Array) -> pa.ListArray:
    """Each document's distinct groups, from its string or list of strings in `field_behind(group_by)`.

    A document with no value is in none. So is one whose date is too vague, as `1847` is for a month.
    """
    is_list = pa.types.is_list(values.type)
    docs = parent_indices(offsets_of(values)) if is_list else np.arange(len(values))
    codes, distinct = codes_of(values.flatten() if is_list else values)
    renumbered, names = codes_of(_names(fold(group_by), distinct))
    codes = renumbered.take(codes)
    kept = np.flatnonzero(pc.binary_length(names).to_numpy().take(codes))
    if is_list:
        kept = kept[np.sort(np.unique(docs[kept].astype(np.int64) << 32 | codes[kept], return_index=True)[1])]
    bounds = np.searchsorted(docs[kept], np.arange(len(values) + 1))
    return pa.ListArray.from_arrays(bounds.astype(np.int32), names.take(codes[kept]))


def periods_between(period: str, first_date: str, last_date: str) -> list[str]:
    """Every period from that of one ISO date to that of another, in order."""
    length, name_of = PERIODS[fold(period)]
    first, last = (_first_day(each[:length]).toordinal() for each in (first_date, last_date))
    days = [*range(first, last, {10: 1, 7: 28, 4: 365}[length]), last]
    return list(dict.fromkeys(name_of(date.fromordinal(day)) for day in days))


def nobody_has(flag: str, field: str, known: Iterable[str]) -> OptionError:
    """For a field in which no document has a value. `known` are the names that would have worked."""
    if is_period(field) or fold(field) == "date":
        exact = f" that tells its {field}" * (fold(field) in ("day", "week", "month"))
        return OptionError(
            f"No document has a date{exact}, which {flag} needs. "
            "Say where it is with --date-field, --id-pattern or --metadata, in the run."
        )
    return OptionError(f"No document has a value in the field {field!r} that {flag} names. {nearest(field, known)}")


def nearest(asked: str, known: Iterable[str]) -> str:
    """A sentence that offers the names nearest to one that does not exist, be it a field's or a group's."""
    by_folded = {fold(name): name for name in known}
    near = [by_folded[name] for name in get_close_matches(fold(asked), by_folded)]
    return f"Did you mean {list_names(near)}?" if near else f"There are {list_names(by_folded.values())}."


def _names(group_by: str, values: pa.Array) -> pa.Array:
    if group_by == "folder":
        folders = pc.replace_substring_regex(values, r"/?[^/]*$", "", max_replacements=1)
        return pc.if_else(pc.equal(folders, ""), TOP_FOLDER, folders)
    if group_by not in PERIODS:
        return values
    length, name_of = PERIODS[group_by]
    codes, dates = codes_of(pc.utf8_slice_codeunits(values, 0, length))
    names = [name_of(_first_day(each)) if len(each) == length else "" for each in dates.to_pylist()]
    return pa.array(names, pa.string()).take(codes)


def _first_day(iso_date: str) -> date:
    return date.fromisoformat(f"{iso_date}-01-01"[:10])
