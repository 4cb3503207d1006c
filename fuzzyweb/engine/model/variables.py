"""Inputs and the output, with their named terms."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.parts import part, require
from fuzzyweb.engine.tables.table import Column


@part
class Triangle:
    name: str
    left: float
    peak: float
    right: float

    def __post_init__(self) -> None:
        in_order = self.left <= self.peak <= self.right
        require(in_order, f"The peak of “{self.name}” must lie between its other two corners.")

    @property
    def widths(self) -> tuple[float, float]:
        return self.peak - self.left, self.right - self.peak

    @property
    def centre_of_gravity(self) -> float:
        return self.peak + (self.widths[1] - self.widths[0]) / 3


@part
class Gaussian:
    name: str
    peak: float
    sigma: float

    def __post_init__(self) -> None:
        require(self.sigma > 0, f"The width of “{self.name}” must be above zero.")

    @property
    def widths(self) -> tuple[float, float]:
        return self.sigma, self.sigma


Term: TypeAlias = Triangle | Gaussian


@part
class NumberInput:
    """Its first and last terms stay at 1 outward from their peaks."""

    name: str
    low: float  # the range of the training rows
    high: float
    fill: float  # stands in for a missing cell
    terms: tuple[Triangle, ...] | tuple[Gaussian, ...]

    def __post_init__(self) -> None:
        _check_partition(self.name, self.low, self.high, self.terms)

    @property
    def term_names(self) -> tuple[str, ...]:
        return tuple(term.name for term in self.terms)

    def read(self, column: Column) -> Floats:
        return column.numbers()


@part
class CategoryInput:
    """One crisp term for each category."""

    name: str
    categories: tuple[str, ...]
    fill: int  # the category that stands in for a missing or unseen one

    def __post_init__(self) -> None:
        distinct = len(set(self.categories)) == len(self.categories)
        require(distinct, f"The categories of “{self.name}” must differ from each other.")
        require(0 <= self.fill < len(self.categories), f"“{self.name}” has no such category.")

    @property
    def term_names(self) -> tuple[str, ...]:
        return self.categories

    def read(self, column: Column) -> Floats:
        """Each cell's position among the categories; NaN where it is missing or unseen."""
        codes = column.codes(self.categories)
        return np.where(codes < 0, np.nan, codes)


Input: TypeAlias = NumberInput | CategoryInput


@part
class Output:
    """The terms that rules conclude in. A centroid is taken between `low` and `high`."""

    low: float
    high: float
    terms: tuple[Triangle, ...]
    class_positions: tuple[float, ...] = ()  # for classification; the nearest class wins

    def __post_init__(self) -> None:
        _check_partition("the output", self.low, self.high, self.terms)
        ordered = all(a < b for a, b in pairwise(self.class_positions))
        require(ordered, "The classes must lie in order on the output axis.")


def _check_partition(name: str, low: float, high: float, terms: Sequence[Term]) -> None:
    require(low < high, f"The range of “{name}” must run from a lower to a higher number.")
    require(terms, f"“{name}” needs at least one term.")
    names = {term.name.strip() for term in terms} - {""}
    require(len(names) == len(terms), f"Each term of “{name}” needs a name of its own.")
    ordered = all(a.peak <= b.peak for a, b in pairwise(terms))
    require(ordered, f"The peaks of the terms of “{name}” must stay in order.")
