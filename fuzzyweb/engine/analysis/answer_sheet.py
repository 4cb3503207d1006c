"""A model's answers for every row of a file, as CSV."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.model.cases import options_for
from fuzzyweb.engine.model.explaining.facts import Facts
from fuzzyweb.engine.model.explaining.phrasebook import BLANK, Phrasebook
from fuzzyweb.engine.model.explaining.reasons import MAIN_REASONS, NONE, UNCOVERED, main_reasons
from fuzzyweb.engine.model.explaining.waterfall import origin_notes
from fuzzyweb.engine.model.inference.assumptions import assumptions
from fuzzyweb.engine.model.inference.calibration import USUAL_LEVEL
from fuzzyweb.engine.model.inference.prediction import Prediction
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.tables.raw_table import Cells, Declaration, Numbers, unique_names
from fuzzyweb.engine.tables.readers import arrow
from fuzzyweb.engine.tables.readers.frames import EXACT_BELOW
from fuzzyweb.engine.tables.readers.sources import read_source
from fuzzyweb.engine.tables.reading import typed_table
from fuzzyweb.engine.tables.spreadsheet import inert

CELLS_A_PIECE = 500_000
MOST_PHRASES = 200_000  # that are kept from one piece for the next
NEEDS_QUOTES = r'[,;\t"\r\n]'

# Gives the cells of some rows as an Arrow array of text.
Writer = Callable[[slice], Any]


class AnswerSheet:
    """A file that was read for a model. Cells that the model cannot read are refused at once.

    Args:
        model: The model that answers.
        source: The file's path or bytes.
        reading: Corrections, as `read_table` takes them.
        level: The share of new rows that the interval should hold, if the model has one.
        with_reasons: Whether to add each row's main reasons.

    Attributes:
        n_rows: How many rows are answered.
        notes: The lines that were skipped, and what had to be assumed about the cells.
    """

    def __init__(
        self,
        model: RuleBase,
        source: Any,
        reading: dict[str, Any] | None = None,
        level: float = USUAL_LEVEL,
        with_reasons: bool = False,
    ) -> None:
        self._model, self._level, self._with_reasons = model, level, with_reasons
        if model.calibration:
            model.bounds(np.zeros(1), level)  # a level that it cannot give is refused
        options = options_for(model, **(reading or {}))
        self._raw = read_source(source, options)
        table = typed_table(self._raw, options)
        self._decimal = table.origin.decimal or "."
        self._columns, self.n_rows = model.read(table), table.n_rows
        self.notes = assumptions(model, table, self._columns)
        if with_reasons:
            self.notes += origin_notes(model)

    @property
    def names(self) -> list[str]:
        """The names of the columns of answers."""
        names = ["prediction", "covered", *(f"chance_{label}" for label in self._model.classes)]
        if self._model.calibration:
            names += ["lower", "upper"]
        if self._with_reasons:
            names += [f"reason_{rank}" for rank in range(1, MAIN_REASONS + 1)]
        return names

    def answers(self) -> Iterator[tuple[bytes, Prediction]]:
        """Plain CSV of the answers alone, in pieces, each with the answers that it holds."""
        return self._pieces(Dialect(",", ".", "\n"), self.names, [])

    def spreadsheet(self) -> Iterator[tuple[bytes, Prediction]]:
        """As `answers`, after the file's own columns and with its decimal mark."""
        raw = self._raw
        decimal = self._decimal
        separator = ";" if raw.origin.separator == ";" or decimal == "," else ","
        dialect = Dialect(separator, decimal, "\r\n", for_spreadsheet=True)
        own = raw.declarations or [Declaration()] * len(raw.columns)
        writers = [self._writer(*each, dialect) for each in zip(raw.columns, own, strict=True)]
        added = unique_names([*filter(None, raw.names), *self.names])[-len(self.names) :]
        # A file with no header gets the names by which the model knows its columns.
        names = raw.names if any(raw.names) else unique_names(raw.names)
        return self._pieces(dialect, [*names, *added], writers)

    def _writer(self, cells: Cells, declared: Declaration, dialect: "Dialect") -> Writer:
        unit = {"%": "%", "s": " s"}.get(declared.unit, "")
        if not isinstance(cells, Numbers):
            texts = dialect.texts([t + unit if t in cells.native else t for t in cells.texts])
            return lambda rows: _taken(texts, cells.positions[rows])
        if cells.texts is None:
            return lambda rows: dialect.numbers(cells.values[rows], unit)
        as_read = cells.texts()
        written = dialect.quoted(as_read) if cells.decimal == dialect.separator else as_read
        return lambda rows: written[rows].combine_chunks()

    def _pieces(
        self, dialect: "Dialect", names: list[str], writers: list[Writer]
    ) -> Iterator[tuple[bytes, Prediction]]:
        model, header = self._model, dialect.header(names)
        labels, truths = dialect.texts(model.classes), dialect.texts(["false", "true"])
        size = max(1, CELLS_A_PIECE // len(names))
        facts = Facts(model)
        for start in range(0, self.n_rows, size):
            rows = slice(start, min(start + size, self.n_rows))
            columns = [cells[rows] for cells in self._columns]
            found = model.infer(columns, with_chances=True)
            cells = [write(rows) for write in writers]
            is_class = bool(model.classes)
            cells.append(
                _taken(labels, found.answers) if is_class else dialect.numbers(found.answers)
            )
            cells.append(_taken(truths, found.covered))
            if found.chances is not None:
                cells += map(dialect.numbers, found.chances.T)
            if model.calibration:
                cells += map(dialect.numbers, model.bounds(found.answers, self._level))
            if self._with_reasons:
                facts = facts if len(facts.book.phrases) < MOST_PHRASES else Facts(model)
                cells += dialect.sentences(facts.book, _reason_phrases(facts, columns, found))
            yield header + dialect.lines(cells), found
            header = b""


class Dialect:
    """Writes CSV through Arrow, whose own writer has no decimal comma and quotes every text."""

    def __init__(
        self, separator: str, decimal: str, line_end: str, for_spreadsheet: bool = False
    ) -> None:
        self.separator, self.decimal, self.line_end = separator, decimal, line_end
        self.for_spreadsheet = for_spreadsheet

    def header(self, names: Sequence[str]) -> bytes:
        """The first line. A byte-order mark tells Excel that the text is UTF-8."""
        line = self.separator.join(self.texts(names).to_pylist()) + self.line_end
        return line.encode("utf-8-sig" if self.for_spreadsheet else "utf-8")

    def texts(self, texts: Sequence[str]) -> Any:
        """Text as cells."""
        return self.quoted(arrow.strings([*map(inert, texts)] if self.for_spreadsheet else texts))

    def sentences(self, book: Phrasebook, numbers: Ints) -> list[Any]:
        """Columns of cells in quotes, from the phrases' numbers as places x columns x rows."""
        if self.for_spreadsheet:
            numbers[0] = book.numbers("inert", numbers[0], lambda at: inert(book.phrases[at]))
        phrases = pc.replace_substring(arrow.strings(book.phrases), '"', '""')
        columns = []
        for places in numbers.swapaxes(0, 1):
            quotes = _taken(arrow.strings(["", '"']), places[0] != BLANK)
            parts = (_taken(phrases, place) for place in places if place.any())
            columns.append(_joined(quotes, *parts, quotes))
        return columns

    def quoted(self, texts: Any) -> Any:
        """An array of text, in quotes where it needs them."""
        quote = _text('"')
        inside = _joined(quote, pc.replace_substring(texts, '"', '""'), quote)
        return pc.if_else(pc.match_substring_regex(texts, NEEDS_QUOTES), inside, texts)

    def numbers(self, values: Floats, unit: str = "") -> Any:
        """Numbers as cells, with a blank for NaN."""
        numbers = arrow.numbers(values)
        known = values[~np.isnan(values)]
        if (known == known.round()).all() and (np.abs(known) < EXACT_BELOW).all():
            numbers = numbers.cast(pa.int64())  # or a long identifier would get an exponent
        texts = numbers.cast(pa.string())
        if self.decimal != ".":
            texts = pc.replace_substring(texts, ".", self.decimal)
        return pc.coalesce(_joined(texts, _text(unit)) if unit else texts, _text(""))

    def lines(self, columns: list[Any]) -> bytes:
        """The rows that these columns of cells make."""
        *others, last = columns
        last = _joined(last, _text(self.line_end))
        lines = pc.binary_join_element_wise(*others, last, _text(self.separator))
        _, offsets, text = lines.buffers()
        return text[: np.frombuffer(offsets, np.int32)[len(lines)]].to_pybytes()


def _reason_phrases(facts: Facts, columns: Sequence[Floats], found: Prediction) -> Ints:
    """Places x ranks x rows. A row with no reason says why, and a later rank is left blank."""
    model = facts.model
    reasons = main_reasons(model, columns, found.answers, facts=facts)
    first = reasons.phrases[:, 0]
    first[0, reasons.sources[0] == NONE] = facts.book.number(model.wording.no_reason)
    is_uncovered = ~model.reasoning.answered(found.covered)
    first[:, is_uncovered] = BLANK
    first[0, is_uncovered] = facts.book.number(UNCOVERED)
    return reasons.phrases


def _text(text: str) -> Any:
    return arrow.strings([text])[0]


def _joined(*parts: Any) -> Any:
    return pc.binary_join_element_wise(*parts, _text(""))


def _taken(texts: Any, positions: Ints | np.ndarray) -> Any:
    return texts.take(arrow.numbers(positions.astype(np.int64)))
