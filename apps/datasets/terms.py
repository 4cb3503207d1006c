"""A dataset's own terms. They belong to the dataset, so each new version has them too."""

from collections.abc import Mapping
from typing import NamedTuple

from django.db import transaction

from apps.datasets.corrections import digest
from apps.datasets.models import Dataset, DatasetVersion
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.methods.knowledge.own_terms import NamedCorners, own_terms
from fuzzyweb.engine.model.terms.shapes import Trapezoid


class ColumnTerms(NamedTuple):
    column: str
    terms: list[tuple[str, str]]  # each name, and what it stands for
    is_usable: bool


class ChangedMeanwhileError(InputError):
    """A column's terms are no longer those that a page showed."""

    def __init__(self, column: str, named: NamedCorners) -> None:
        terms = own_terms(column, named) if named else ()
        now = "; ".join(f"“{term.name}” is {_meaning(term)}" for term in terms) or "there are none"
        super().__init__(
            f"Nothing was changed, since these terms were edited after you opened the page. Now "
            f"{now}. Save again to replace that with yours."
        )
        self.digest = digest(named)


@transaction.atomic
def change_terms(
    dataset: Dataset, changes: Mapping[str, NamedCorners], seen: Mapping[str, str] | None = None
) -> None:
    """Give these columns these terms. A column that is given none loses its own.

    `seen` has the digest of each column's terms as a page showed them.
    """
    terms = Dataset.objects.select_for_update().get(pk=dataset.pk).terms
    for column, shown in (seen or {}).items():
        if shown != digest(terms.get(column, {})):
            raise ChangedMeanwhileError(column, terms.get(column, {}))
    numbers = set(dataset.current.number_inputs if dataset.current else ())
    for column, named in changes.items():
        if not named:
            terms.pop(column, None)
        elif column in numbers or column in terms:
            terms[column] = {term.name: corners_of(term) for term in own_terms(column, named)}
        else:
            raise InputError(f"The dataset has no input “{column}” that holds numbers.")
    dataset.terms = terms
    dataset.save(update_fields=["terms"])


def corners_of(term: Trapezoid) -> list[float | None]:
    return [term.left, term.first, term.last, term.right]


def terms_in_words(version: DatasetVersion) -> list[ColumnTerms]:
    usable, found = version.terms, []
    for column, named in sorted(version.dataset.terms.items()):
        terms = [(term.name, _meaning(term)) for term in own_terms(column, named)]
        found.append(ColumnTerms(column, terms, column in usable))
    return found


def _meaning(term: Trapezoid) -> str:
    """With every digit that was typed: "fully from 38.5, partly above 37.5"."""
    left, first, last, right = (f"{x:.15g}" if x is not None else "" for x in corners_of(term))
    core = " ".join(filter(None, (first and f"from {first}", last and f"up to {last}")))
    parts = [f"fully at {first}" if first == last else f"fully {core}"]
    if left != first and right != last:
        parts.append(f"partly between {left} and {right}")
    elif left != first:
        parts.append(f"partly above {left}")
    elif right != last:
        parts.append(f"partly below {right}")
    return ", ".join(parts)
