"""What whoever learns from a table should be told of it, in a sentence or two each."""

from collections import defaultdict
from collections.abc import Iterator

from fuzzyweb.engine.tables.associations import strengths
from fuzzyweb.engine.tables.profiling.cautions import grave_cautions
from fuzzyweb.engine.tables.profiling.leaks import SAMPLE_ROWS
from fuzzyweb.engine.tables.sampling import sample
from fuzzyweb.engine.tables.table import Table
from fuzzyweb.engine.tables.typing import roles
from fuzzyweb.engine.tables.typing.target import notes_on_task
from fuzzyweb.engine.tables.wording import listed_names


def table_notes(table: Table) -> list[str]:
    """What would make a fit wrong, and the columns that it will not see. They quote no cell."""
    few = sample(table, SAMPLE_ROWS)
    grave = grave_cautions(table, few, strengths(few)) if table.inputs else []
    warnings = (f"{each.title} {each.detail}" for each in grave)
    return [*warnings, *notes_on_task(table), *_unused_columns(table)]


def _unused_columns(table: Table) -> Iterator[str]:
    """Not those that the user has left out, or that have another job."""
    dates = {column.format.date_column for column in table.inputs}
    employed = {table.target, table.weight, table.exposure, table.group, table.time, *dates}
    by_reason = defaultdict(list)
    for column in table.columns:
        if column.unused not in ("", roles.LEFT_OUT) and column.name not in employed:
            by_reason[column.unused].append(column.name)
    for reason, names in by_reason.items():
        yield f"{listed_names(names)} {'are' if names[1:] else 'is'} not used: {reason}."
