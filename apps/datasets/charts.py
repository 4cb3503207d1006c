"""Each input against the target."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from apps.ui import charts
from apps.ui.charts import Figure
from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.model.variables.calendars import CALENDARS
from fuzzyweb.engine.tables.associations import informative
from fuzzyweb.engine.tables.cells.spellings import shorten
from fuzzyweb.engine.tables.positive import positive_among
from fuzzyweb.engine.tables.profiling.profile import bins_of
from fuzzyweb.engine.tables.sampling import sample
from fuzzyweb.engine.tables.table import Column, Table
from fuzzyweb.engine.tables.weights import quantiles

MOST_POINTS = 700
MOST_CLASSES = 9
MOST_CATEGORIES = 10
LETTERS_ACROSS = 28
OTHERS = "var(--baseline-1)"
BOX = {"lowerfence": 0, "q1": 0.25, "median": 0.5, "q3": 0.75, "upperfence": 1}


class Group(NamedTuple):
    name: str
    color: str
    codes: Ints  # of the target's classes


class Relations:
    """Bars and boxes of all rows, by their weights. Points are a sample if the table is large."""

    def __init__(self, table: Table) -> None:
        self.table = informative(table)
        self.target = self.table[table.target or ""]
        self.is_sample = self.table.n_rows > MOST_POINTS and table.task == "regression"
        self.classes = self._classes() if table.task == "classification" else []
        is_weighted = bool(table.weight or table.exposure)
        self.points_differ = not self.classes and (self.is_sample or is_weighted)

    def _classes(self) -> list[Group]:
        shown = self._commonest(self.target, MOST_CLASSES)
        groups = [Group(self.target.labels[c], self._color(c), np.array([c])) for c in shown]
        rest = np.setdiff1d(np.flatnonzero(self.target.label_counts), shown)
        return [*groups, Group("all others", OTHERS, rest)] if len(rest) else groups

    def _color(self, code: int) -> str:
        """As on a model's pages, where the positive one of two classes is the high end."""
        labels = self.target.labels
        if positive := positive_among(labels, self.table.label_weights(self.target).tolist()):
            return charts.level_color(labels[code] == positive)
        return charts.class_style(code).color

    def _commonest(self, column: Column, most: int) -> list[int]:
        sizes = self.table.label_weights(column)
        return sorted(int(code) for code in np.argsort(-sizes, kind="stable")[:most] if sizes[code])

    def figure(self, about: dict[str, Any]) -> Figure:
        """`about` is a column of the profile."""
        column = self.table[about["name"]]
        if column.kind == "number":
            drawn = self._histogram(column, about) if self.classes else self._scatter(column.name)
            calendar = CALENDARS.get(column.format.date_part or "")
            ticks = (
                charts.day_ticks(calendar, (about["min"], about["max"])) if "min" in about else {}
            )
        else:
            shown = self._commonest(column, MOST_CATEGORIES)
            drawn = (self._bars if self.classes else self._boxes)(column, shown)
            ticks = _ticks([column.labels[code] for code in shown])
        return charts.figure(
            drawn, xaxis=ticks, yaxis=charts.axis(self._side), barmode="stack", showlegend=False
        )

    @property
    def _side(self) -> str:
        if self.classes and not self.table.weight:
            return "Rows"
        if self.classes:
            return "Cases" if self.table.weight_kind == "counts" else "Weighted rows"
        if self.table.exposure:
            return f"{shorten(self.target.name, 11)} / {shorten(self.table.exposure, 11)}"
        return shorten(self.target.name, 24)

    @cached_property
    def _points(self) -> Table:
        return sample(self.table, MOST_POINTS)

    def _scatter(self, name: str) -> list[charts.Trace]:
        """A point's area follows its weight, so the rare rows of a sample do not seem common."""
        weights = _weights_of(self._points)
        sizes = np.clip(5 * np.sqrt(weights / weights.mean()), 2.5, 14).round(1)
        marker = {"color": "var(--series-1)", "size": sizes, "opacity": 0.5, "line": {"width": 0}}
        x, y = self._points[name].values, self._points[self.target.name].values
        return [charts.points(x, y, "", charts.class_style(0), marker=marker, hoverinfo="x+y")]

    def _histogram(self, column: Column, about: dict[str, Any]) -> list[charts.Trace]:
        edges = np.array(about["edges"])
        if len(edges) < 2:
            return []
        middles = edges[:-1] / 2 + edges[1:] / 2
        if len(middles) == about["max"] - about["min"] + 1:  # a bin for each whole number
            middles = about["min"] + np.arange(len(middles))
        heights = self._by_class(column, bins_of(column.values, edges), len(middles))
        return self._stacks(middles, heights)

    def _bars(self, column: Column, shown: list[int]) -> list[charts.Trace]:
        heights = self._by_class(column, column.values, len(column.labels))[shown]
        labels = charts.texts(column.labels[code] for code in shown)
        hover = {"hovertext": labels, "hoverinfo": "text+y+name"}
        return [trace | hover for trace in self._stacks(range(len(shown)), heights)]

    def _by_class(self, column: Column, bins: Ints, n_bins: int) -> np.ndarray:
        """Bins x classes: the weight of the rows in each."""
        is_known, n_classes = ~column.missing, len(self.target.labels)
        cells = (bins * n_classes + self.target.values)[is_known]
        sums = np.bincount(cells, self.table.weights.values[is_known], n_bins * n_classes)
        return sums.reshape(n_bins, n_classes)

    def _stacks(self, places: Any, heights: Floats) -> list[charts.Trace]:
        return [
            charts.bars(places, heights[:, codes].sum(axis=1).round(2).tolist(), name, color)
            for name, color, codes in self.classes
        ]

    def _boxes(self, column: Column, shown: list[int]) -> list[charts.Trace]:
        shares, weights = np.array(list(BOX.values())), _weights_of(self.table)
        groups = (column.values == code for code in shown)
        boxes = [quantiles(self.target.values[rows], shares, weights[rows]) for rows in groups]
        parts = {name: [box[index] for box in boxes] for index, name in enumerate(BOX)}
        look = {"line": {"color": "var(--series-1)", "width": 1.5}, "hoverinfo": "y"}
        return [{"type": "box", "x": range(len(shown)), **parts, **look}]


def _weights_of(table: Table) -> Floats:
    """A rate counts as much as its exposure."""
    return table.weights.values * (1 if table.exposures is None else table.exposures)


def _ticks(labels: list[str]) -> dict[str, Any]:
    """A few labels share the width, and more than that slant."""
    is_level = len(labels) <= 4
    length = LETTERS_ACROSS // max(len(labels), 1) if is_level else 10
    return {
        "tickvals": range(len(labels)),
        "ticktext": charts.texts(shorten(label, length) for label in labels),
        "tickangle": 0 if is_level else -45,
        "ticklabeloverflow": "allow",
        "showgrid": False,
    }
