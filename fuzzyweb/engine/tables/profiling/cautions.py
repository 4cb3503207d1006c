"""What in a table would mislead somebody who learns from it, in plain words."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from fuzzyweb.engine.tables.copies import repeats_in
from fuzzyweb.engine.tables.profiling.leaks import GIVES_AWAY, joint_giveaway
from fuzzyweb.engine.tables.table import Column, Table
from fuzzyweb.engine.tables.typing import roles
from fuzzyweb.engine.tables.typing.categories import MOST_CATEGORIES
from fuzzyweb.engine.tables.typing.grids import suggested_role
from fuzzyweb.engine.tables.wording import first_few, listed_names, quoted

FEW_ROWS = 30
RARE_ROWS = 10
RARE_BESIDE_COMMONEST = 0.05
MANY_MISSING = 0.25


class Caution(NamedTuple):
    kind: str
    title: str
    detail: str


def cautions(table: Table, few: Table, strengths: Mapping[str, float]) -> list[Caution]:
    """The gravest come first. `few` is the table, or the sample that the `strengths` are of."""
    if table.target is None or not table.inputs:
        return []
    target = table[table.target]
    return [
        *grave_cautions(table, few, strengths),
        *_too_many_categories(table),
        *_rare_classes(table, target),
        *_missing(table, target),
        *_too_little(table),
    ]


def grave_cautions(table: Table, few: Table, strengths: Mapping[str, float]) -> list[Caution]:
    """Those that would make a model wrong while its scores look good.

    `few` is the table, or the sample of it that the `strengths` are of.
    """
    return [*_counts(table), *_giveaways(few, strengths), *_duplicates(table)]


def _counts(table: Table) -> Iterator[Caution]:
    if not (suggestion := suggested_role(table)):
        return
    name = quoted(suggestion.column)
    if suggestion.role == "exposure":
        advice = f"If the target counts events among {name}, make that the exposure."
    elif suggestion.column == table.target:
        advice = f"If {name} counts cases, make it the weight, and predict another column."
    else:
        advice = f"If {name} counts cases, make it the weight."
    yield Caution(
        "counts",
        f"This looks like a table of counts in {name}.",
        f"Each combination of values stands in just one row. {advice} Otherwise every row counts "
        "the same.",
    )


def _giveaways(table: Table, strengths: Mapping[str, float]) -> Iterator[Caution]:
    names = [quoted(name) for name, strength in strengths.items() if strength >= GIVES_AWAY]
    if names and len(table.inputs) > 1:
        subject = f"{names[0]} gives" if len(names) == 1 else f"{first_few(names)} each give"
        yield Caution(
            "leak",
            f"{subject} the target away.",
            "One input predicts it almost perfectly. If that input is made from the target, or is "
            "known only afterwards, leave it out, or the scores will be too good to be true.",
        )
    if strengths and (parts := joint_giveaway(table, strengths)):
        yield Caution(
            "leak",
            f"{listed_names(parts)} together give the target away.",
            "The target follows from them by plain arithmetic. If they are its parts, or are known "
            "only afterwards, leave them out, or the scores will be too good to be true.",
        )


def _duplicates(table: Table) -> Iterator[Caution]:
    if repeats := repeats_in(table).copied:
        yield Caution(
            "duplicates",
            f"{_rows(repeats)} of {table.n_rows:,} repeat an earlier row.",
            "Every input and the target are the same, more often than chance would make them. "
            "Copies count more than once in learning, so remove them if they are not separate "
            "cases.",
        )


def _too_many_categories(table: Table) -> Iterator[Caution]:
    columns = [c for c in table.columns if c.unused == roles.TOO_MANY and c.name != table.target]
    if names := [f"{quoted(column.name)} ({len(column.labels):,})" for column in columns]:
        yield Caution(
            "too-many-categories",
            f"{first_few(names)} cannot be used, for having too many categories.",
            f"An input may have {MOST_CATEGORIES:,}. Beyond {roles.MANY_CATEGORIES}, it needs "
            f"{roles.FEWEST_ROWS_EACH} rows for each on average. Join the categories into fewer.",
        )


def _rare_classes(table: Table, target: Column) -> Iterator[Caution]:
    if target.kind == "number" or target.missing.all():
        return
    counts = table.label_weights(target).tolist()
    enough = max(min(RARE_ROWS, max(counts) / 2), RARE_BESIDE_COMMONEST * max(counts))
    rare = sorted((count, index) for index, count in enumerate(counts) if 0 < count < enough)
    sizes = [f"{count / sum(counts):.2%}" if table.weight else _rows(count) for count in counts]
    if names := [f"{quoted(target.labels[index])} ({sizes[index]})" for _, index in rare]:
        yield Caution(
            "rare",
            f"{first_few(names)} {'is a rare class' if len(names) == 1 else 'are rare classes'}.",
            "A model can ignore a rare class and still look accurate, so judge it by AUC or "
            "balanced accuracy.",
        )


def _missing(table: Table, target: Column) -> Iterator[Caution]:
    weights = table.weights.values / table.weights.values.sum()
    shares = sorted(((weights.sum(where=c.missing), c.name) for c in table.inputs), reverse=True)
    if names := [f"{quoted(n)} ({share:.0%})" for share, n in shares if share >= MANY_MISSING]:
        yield Caution(
            "missing",
            f"Many cells are missing in {first_few(names)}.",
            "Rules on such a column rest on few real measurements.",
        )
    if unknown := int(target.missing.sum()):
        yield Caution(
            "no-target",
            f"{_rows(unknown)} {'has' if unknown == 1 else 'have'} no value for the target.",
            "Such rows are left out of learning and scoring.",
        )


def _too_little(table: Table) -> Iterator[Caution]:
    if names := [quoted(c.name) for c in table.inputs if (c.values == c.values[0]).all()]:
        yield Caution(
            "constant",
            f"{first_few(names)} {'is' if len(names) == 1 else 'are'} the same in every row.",
            "No rule can use such a column, so learning passes over it.",
        )
    if table.weights.counts.sum() < FEW_ROWS:
        yield Caution(
            "few-rows",
            f"The table has only {_rows(table.n_rows)}.",
            "Scores from so few will vary a great deal by chance.",
        )


def _rows(count: float) -> str:
    return f"{count:,.0f} row{'s' * (count != 1)}"
