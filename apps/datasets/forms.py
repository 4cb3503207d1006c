"""Uploading, naming and correcting."""

import re
from collections.abc import Collection
from typing import Any, get_args

from django import forms

from apps.datasets import corrections
from apps.datasets.corrections import Options
from apps.datasets.fields import TableField
from apps.datasets.models import Dataset, Draft
from fuzzyweb.engine.tables.cells.numerals import is_number
from fuzzyweb.engine.tables.cells.spellings import shorten
from fuzzyweb.engine.tables.options import DatePart, Kind, Role
from fuzzyweb.engine.tables.profiling.profile import SEPARATORS
from fuzzyweb.engine.tables.readers.layout.rows import SAMPLE_ROWS

TASKS = {"classification": "A class", "regression": "A quantity"}
WEIGHT_KINDS = {"counts": "Counts of cases", "survey": "Survey weights"}
DECIMALS = {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
SEPARATOR_CHOICES = {mark: name.capitalize() for mark, name in SEPARATORS.items()} | {":": "Colons"}
MOST_SKIPPED = 1000


class ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class UploadForm(forms.Form):
    """It shows the field and its errors. `many_files` takes the files themselves."""

    file = TableField(required=False, widget=ManyFilesInput)


class NameForm(forms.ModelForm):
    class Meta:
        model = Dataset
        fields = ["name", "description"]
        widgets = {"description": forms.Textarea({"rows": 3, "placeholder": "Optional"})}


class SeenForm(forms.Form):
    """What the preview showed when Save was pressed."""

    shown = forms.CharField(required=False)
    replaces = forms.IntegerField(required=False)


class MarksField(forms.CharField):
    """Marks of a missing cell, one on each line. A comma and a space separate them too."""

    widget = forms.Textarea({"rows": 2, "placeholder": "-999"})
    whole: Collection[str] = ()  # texts of the table, which are not split

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        marks = []
        for line in map(str.strip, super().clean(value).splitlines()):
            marks += [line] if line in self.whole else line.split(", ")
        return [mark.strip() for mark in marks if mark.strip()]


class LinesField(forms.CharField):
    """Numbers of lines, typed as "2, 5-7"."""

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(map(str, value)) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[int]:
        lines: set[int] = set()
        for item in re.sub(r"\s*[-–]\s*", "-", super().clean(value)).replace(",", " ").split():
            if not (found := re.fullmatch(r"([1-9]\d{0,8})(?:-(\d{1,9}))?", item)):
                raise forms.ValidationError("Give the numbers of lines, such as 2, 5-7.")
            lines.update(range(int(found[1]), int(found[2] or found[1]) + 1)[: MOST_SKIPPED + 1])
            if len(lines) > MOST_SKIPPED:
                raise forms.ValidationError(f"At most {MOST_SKIPPED:,} lines can be skipped.")
        return sorted(lines)


class LayoutForm(forms.Form):
    """How the table is found in the file. Each blank field says what was worked out."""

    sheet = forms.ChoiceField(required=False)
    header = forms.IntegerField(
        label="Header on line",
        required=False,
        min_value=0,
        max_value=SAMPLE_ROWS,
        help_text="0 if there is none.",
    )
    skip = LinesField(
        label="Skip lines", required=False, widget=forms.TextInput({"placeholder": "2, 5-7"})
    )
    separator = forms.ChoiceField(required=False)
    decimal = forms.ChoiceField(label="Decimal mark", required=False)
    encoding = forms.CharField(
        required=False, max_length=40, widget=forms.TextInput({"list": "encodings"})
    )
    missing = MarksField(
        label="Also count as missing",
        required=False,
        max_length=2000,
        help_text="One on each line.",
    )

    def __init__(self, draft: Draft, data: Any = None) -> None:
        """`data` may hold only the fields that changed."""
        self.sent = set(data or ())
        if data is not None:
            data = {name: self._typed(name, draft) for name in self.base_fields} | data.dict()
        super().__init__(data, initial=draft.asked)
        self.draft = draft
        self._offer("sheet", {name: name for name in draft.raw_preview.get("sheets", ())})
        self._offer("separator", SEPARATOR_CHOICES)
        self._offer("decimal", DECIMALS)
        for name in ("header", "encoding"):
            self.fields[name].widget.attrs["placeholder"] = self._automatic(name, {})
        self.fields["missing"].whole = _texts_of(draft)  # type: ignore[attr-defined]
        self.fields = {name: self.fields[name] for name in draft.raw_preview.get("options", ())}

    def _typed(self, name: str, draft: Draft) -> Any:
        return self.base_fields[name].prepare_value(draft.asked.get(name))

    def _offer(self, name: str, labels: dict[str, str]) -> None:
        choices = {"": self._automatic(name, labels), **labels}
        if chosen := self.draft.asked.get(name):
            choices.setdefault(chosen, chosen)  # the API takes more than the page offers
        self.fields[name].choices = choices  # type: ignore[attr-defined]

    def _automatic(self, name: str, labels: dict[str, str]) -> str:
        found = None if name in self.draft.asked else self.draft.origin.get(name)
        return "Automatic" if found is None else f"{labels.get(found, found)} (found)"

    def options(self) -> Options:
        """The draft's options, with the fields that were sent."""
        sent = {name: value for name, value in self.cleaned_data.items() if name in self.sent}
        return corrections.changed(self.draft.asked, **sent)


def _texts_of(draft: Draft) -> set[str]:
    listed = (
        column[key] for column in draft.profile for key in ("strays", "labels") if key in column
    )
    return set(draft.asked.get("missing", ())).union(*listed)


class ColumnForm(forms.Form):
    """One change to one column."""

    column = forms.CharField(strip=False)
    role = forms.ChoiceField(choices=[(role, role) for role in get_args(Role)], required=False)
    kind = forms.ChoiceField(choices=[(kind, kind) for kind in get_args(Kind)], required=False)
    task = forms.ChoiceField(choices=TASKS, required=False)
    weight_kind = forms.ChoiceField(choices=WEIGHT_KINDS, required=False)
    keep = forms.CharField(required=False, strip=False)  # undoes a merge or a missing mark
    unkeep = forms.CharField(required=False, strip=False)
    drop_strays = forms.BooleanField(required=False)
    date_part = forms.ChoiceField(choices=[(p, p) for p in get_args(DatePart)], required=False)
    checked = forms.BooleanField(required=False)  # whether that part is wanted

    def __init__(self, draft: Draft, data: Any) -> None:
        super().__init__(data)
        self.draft = draft

    def clean_column(self) -> dict[str, Any]:
        name = self.cleaned_data["column"]
        # A browser may send a line break in a name as another kind of line break.
        alike = {tuple(c["name"].splitlines()): c for c in self.draft.profile}
        if not (column := alike.get(tuple(name.splitlines()))):
            raise forms.ValidationError(f"The table no longer has the column “{shorten(name)}”.")
        return column

    def clean_task(self) -> str:
        task, column = self.cleaned_data["task"], self.cleaned_data.get("column", {})
        words = [label for label in column.get("labels", ()) if not is_number(label)]
        if task == "regression" and words:
            raise forms.ValidationError(
                f"A quantity needs a target of numbers, but this one holds “{shorten(words[0])}”."
            )
        if task == "classification" and self.draft.role("exposure"):
            raise forms.ValidationError("With an exposure, the target is a quantity.")
        return task

    def options(self) -> Options:
        """The draft's corrections, with this change."""
        change, options = self.cleaned_data, self.draft.asked
        column = change["column"]
        name = column["name"]
        if change["task"]:
            return corrections.changed(_with_role(options, name, "target"), task=change["task"])
        if change["weight_kind"]:
            return _with_role(options, name, "weight") | {"weight_kind": change["weight_kind"]}
        if change["role"]:
            return _with_role(options, name, change["role"])
        if change["kind"]:
            if column["role"] == "target":
                options = corrections.changed(options, task=None)
            return corrections.for_column(options, "kinds", name, change["kind"])
        if part := change["date_part"]:
            parts = set(options.get("date_parts", {}).get(name, self.draft.parts_of(column)))
            parts = parts | {part} if change["checked"] else parts - {part}
            return corrections.for_column(options, "date_parts", name, sorted(parts))
        if change["drop_strays"]:
            marks = {*options.get("missing_in", {}).get(name, ()), *column["strays"]}
            options = corrections.for_column(options, "missing_in", name, sorted(marks) or None)
            return _keeping(options, name, without=marks)
        return _keeping(options, name, change["keep"], without={change["unkeep"]})


def _with_role(options: Options, name: str, role: str) -> Options:
    """A column that stops being the target, weight or exposure is again used as it was before."""
    for other in corrections.ROLES:
        if (options.get(other) == name) != (other == role):
            options = corrections.without_role(options, other)
    if role not in corrections.ROLES:
        return corrections.for_column(options, "use", name, role == "input")
    if role == "exposure":
        options = corrections.changed(options, task=None)
    return options | {role: name}


def _keeping(options: Options, name: str, *added: str, without: set[str]) -> Options:
    kept = {*options.get("keep", {}).get(name, ()), *added} - without - {""}
    return corrections.for_column(options, "keep", name, sorted(kept) or None)
