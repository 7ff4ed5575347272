"""What only the whole corpus tells of its fields: the order of its dates, and whether what was asked for is there."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from improbable.errors import OptionError
from improbable.metadata.dates import AMBIGUOUS, DAY_FIRST, MONTH_FIRST, order_of
from improbable.metadata.groups import nobody_has
from improbable.metadata.options import MetadataOptions
from improbable.metadata.periods import PERIODS
from improbable.metadata.schemas import counter_of, kept_columns
from improbable.metadata.stored_fields import StoredFields
from improbable.readers.fields import split_names
from improbable.readers.metadata import LONGEST_VALUE
from improbable.runtime.console import plural
from improbable.storage.parts import read_part
from improbable.storage.schemas import DOCUMENT_IDS, columns
from improbable.storage.workspace import Outcome

_SAMPLED_PARTS, _SAMPLED_ROWS = 20, 500


class Findings:
    """From the counters and parts of the job DocumentFields, the prepared parts, and the table of `--metadata`."""

    def __init__(
        self, options: MetadataOptions, made: Outcome, prepared: list[str], table: pa.RecordBatch | None
    ) -> None:
        self._options, self._parts, self._prepared, self._table = options, made.parts, prepared, table
        self._counts = Counter(made.counts)

    def date_order(self) -> str:
        """The order that ambiguous dates must be in, if there are any and the others settle it."""
        shown = [order for order in (DAY_FIRST, MONTH_FIRST) if self._counts[order]]
        return shown[0] if self._counts[AMBIGUOUS] and len(shown) == 1 else ""

    def check(self) -> list[str]:
        """Raises if an option did nothing. Returns lines for the summary, on what was done only in part."""
        notes = [*self._on_pattern(), *self._on_table()]
        asked = [("--fields", path) for path in kept_columns(split_names(self._options.fields)).values()]
        asked += [("--date-field", self._options.date_field), ("--group-by", self._options.grouped_field)]
        for flag, path in asked:
            if path and not self._counts[counter_of(path)]:
                raise self._nobody_has(flag, path)
        if cut := self._counts["cut"]:
            notes.append(f"Cut {plural(cut, 'value')} of the kept fields to {LONGEST_VALUE:,} characters.")
        return [*notes, *self._on_dates()]

    def _on_pattern(self) -> Iterator[str]:
        pattern, matched = self._options.id_pattern, self._counts["matched"]
        if pattern and not matched:
            raise OptionError(f"--id-pattern '{pattern}' is found in no id. Fit it to ids such as {self._an_id()!r}.")
        if pattern and (others := self._counts["rows"] - matched):
            yield f"--id-pattern is not found in {plural(others, 'id')}."

    def _on_table(self) -> Iterator[str]:
        if self._table is None:
            return
        joined = self._counts["in table"]
        if not joined:
            raise OptionError(
                f"No id in --metadata {self._options.metadata} is a document's. "
                f"It has ids such as {self._table['doc'][0].as_py()!r}; write them as in {self._an_id()!r}."
            )
        lacking, spare = self._counts["rows"] - joined, len(self._table) - joined
        if lacking or spare:
            yield f"--metadata lacks {plural(lacking, 'document')}, and has {plural(spare, 'row')} for no document."

    def _on_dates(self) -> Iterator[str]:
        """A field that merely happens to be called `date` never fails a run."""
        counts, is_asked = self._counts, bool(self._options.date_field or self._options.date_format)
        if counts[AMBIGUOUS] and not self.date_order():
            others = "the other dates are in both orders" if counts[DAY_FIRST] else "no other date tells"
            cause = f"{self._unread(lambda text: order_of(text) == AMBIGUOUS)} may start with the day or the month"
            advice = f"{cause}, and {others}. Give --date-format %d/%m/%Y or %m/%d/%Y."
            is_fatal = is_asked or "(?P<date>" in self._options.id_pattern
        elif counts["unread"]:
            advice = f"{self._unread(bool)} cannot be read as a date. Say how they are written with --date-format."
            is_fatal = is_asked and not counts["dated"]
        else:
            return
        if is_fatal:
            raise OptionError(f"The date {advice}")
        yield f"Left {plural(counts['unread'], 'date')} empty: {advice}"

    def _unread(self, is_wanted: Callable[[str], bool]) -> str:
        schema = columns(doc=pa.string(), unread_date=pa.string())
        batches = (batch for part in self._parts for batch in read_part(part, schema))
        rows = (row for each in batches for row in each.filter(pc.not_equal(each["unread_date"], "")).to_pylist())
        example = next(row for row in rows if is_wanted(row["unread_date"]))
        return f"{example['unread_date'][:60]!r}, in the document {example['doc'][:100]!r},"

    def _an_id(self) -> str:
        return str(next(read_part(self._prepared[0], DOCUMENT_IDS))["doc"][0].as_py())

    def _nobody_has(self, flag: str, path: str) -> OptionError:
        parts = self._prepared[:: len(self._prepared) // _SAMPLED_PARTS + 1]
        batches = (batch for part in parts for batch in read_part(part, columns(metadata=pa.string())))
        names = dict.fromkeys(name for each in batches for name in StoredFields(each[0][:_SAMPLED_ROWS]).paths())
        if flag == "--group-by":
            given = [*re.compile(self._options.id_pattern).groupindex, "author", "language", "folder", *PERIODS]
            names |= dict.fromkeys([*(StoredFields(self._table["metadata"]).paths() if self._table else []), *given])
        return nobody_has(flag, path, (name for name in names if name != path))
