"""Observed against predicted, by group and as the calibration curve, with no script."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from apps.core.viewer import Viewer
from apps.rulebases.analysis.judged_rows import JudgedRows
from apps.rulebases.analysis.model_analysis import ModelAnalysis
from fuzzyweb.engine.analysis.groups import FEWEST_CASES, Estimate, GroupErrors
from fuzzyweb.engine.model.explaining.histograms import round_step
from fuzzyweb.engine.model.words import number, number_within, percent
from fuzzyweb.engine.tables.table import Column

MOST_COLUMNS = 10  # in one report
TICKS = 5


class GroupLine(NamedTuple):
    group: GroupErrors
    predicted: str
    observed: tuple[str, str]  # the figure, and its interval
    score: tuple[str, str]
    verdict: str  # if the prediction is clearly off
    gap: tuple[str, str, str]  # observed less predicted and its interval, from 0 to 100 across


@dataclass
class WhereItErrs:
    """`asked` has the names of columns. With none that the viewer may see, the strongest input."""

    analysis: ModelAnalysis
    rows: JudgedRows
    viewer: Viewer
    asked: Sequence[str]

    fewest = FEWEST_CASES

    @cached_property
    def columns(self) -> dict[str, Column]:
        """Those that the rules read come first. Outside the team there are no others."""
        model, table = self.analysis.model, self.rows.part.version.table()
        read = (model.inputs[index] for index in self.analysis.used_inputs)
        columns = [table.find(v.name, v.format) for v in read if table.has(v.name, v.format)]
        if self.viewer.sees_team:
            columns += [c for c in table.columns if c.name != table.target and not c.fault]
        # A trend is a count of days, and its dates say the same in words.
        dated = (
            table[each.format.date_column]
            if each.format.date_part == "trend" and each.format.date_column in table
            else each
            for each in columns
        )
        return {column.name: column for column in dated}

    @cached_property
    def chosen(self) -> list[str]:
        allowed = [name for name in dict.fromkeys(self.asked) if name in self.columns]
        return allowed[:MOST_COLUMNS] or list(self.columns)[:1]

    @cached_property
    def overall(self) -> list[GroupErrors]:
        return self.rows.judged.overall(self.analysis.metric)

    @property
    def tables(self) -> list[tuple[str, list[GroupLine]]]:
        """For each chosen column its groups, and last all rows together."""
        tables = []
        for name in self.chosen:
            column = self.columns[name].take(self.rows.part.rows)
            groups = self.rows.judged.by_column(column, self.analysis.metric)
            tables.append((name, self._lines([*groups, *self.overall])))
        return tables

    @property
    def outcome(self) -> str:
        """What is predicted and observed."""
        model = self.analysis.model
        if model.positive_class:
            return f"the share of “{model.positive_class}”"
        if model.classes:
            return "the share of right answers"
        return f"the mean {model.target}{model.per_exposure}"

    def _lines(self, groups: list[GroupErrors]) -> list[GroupLine]:
        gaps = np.array([np.subtract(each.observed, each.predicted) for each in groups])
        across = 50 + 48 * np.nan_to_num(gaps / (np.fmax.reduce(np.abs(gaps), None) or 1))
        metric, lines = self.analysis.metric, []
        for group, (middle, low, high) in zip(groups, across, strict=True):
            width = group.observed.high - group.observed.low
            figures = [self._words(each, width) for each in (group.predicted, *group.observed)]
            side = "too low" if group.predicted < group.observed.value else "too high"
            lines.append(
                GroupLine(
                    group,
                    figures[0],
                    _with_interval(group.observed, figures[1:]),
                    _with_interval(group.score, [metric.format(each) for each in group.score]),
                    side if group.is_off else "",
                    (f"{middle:.1f}", f"{low:.1f}", f"{high:.1f}"),
                )
            )
        return lines

    def _words(self, value: float, width: float) -> str:
        if not math.isfinite(value):
            return "–"
        if self.analysis.model.classes:
            return percent(min(max(round(value, 5), 0), 1))
        return number_within(value, 10 * width, 3) if width > 0 else number(value)

    @cached_property
    def curve(self) -> dict[str, Any] | None:
        """The points and ticks of the calibration curve, in a square of 100 by 100."""
        groups = [each for each in self.rows.judged.calibration() if math.isfinite(each.predicted)]
        figures = np.array([(each.predicted, *each.observed) for each in groups])
        if len(groups) < 2 or not np.ptp(figures):
            return None
        are_shares = bool(self.analysis.model.classes)
        low = 0 if are_shares else figures.min()
        step = round_step((figures.max() - low) / TICKS)
        ticks = step * np.arange(math.floor(low / step), math.ceil(figures.max() / step - 1e-9) + 1)
        across = 100 * (figures - ticks[0]) / np.ptp(ticks)
        places = np.column_stack([across[:, 0], 100 - across[:, 1:]])
        words = [percent(round(each, 9)) if are_shares else number(each) for each in ticks]
        points = zip(places, self._lines(groups), strict=True)
        return {
            "line": " ".join(f"{x:.1f},{y:.1f}" for x, y in places[:, :2]),
            "points": [  # Those that are off come last, so that no other hides them.
                (*(f"{each:.1f}" for each in place), line)
                for place, line in sorted(points, key=lambda point: point[1].group.is_off)
            ],
            "ticks": [
                (f"{at:.1f}", f"{100 - at:.1f}", each)
                for at, each in zip(np.linspace(0, 100, len(ticks)), words, strict=True)
            ],
            "n_off": sum(each.is_off for each in groups),
        }


def _with_interval(estimate: Estimate, words: Sequence[str]) -> tuple[str, str]:
    if math.isinf(estimate.high):  # One or two large errors make up most of it.
        return words[0], "very uncertain"
    return words[0], f"{words[1]} to {words[2]}" if math.isfinite(estimate.low) else ""
