"""One method's form, which derives from its settings class."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from django import forms
from pydantic.fields import FieldInfo

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.evaluation.baselines.estimators import Baseline
from fuzzyweb.engine.evaluation.experiments.checking import refusal_of_outline
from fuzzyweb.engine.evaluation.experiments.contenders import Contender
from fuzzyweb.engine.evaluation.experiments.defining import BALANCED, usual_settings
from fuzzyweb.engine.methods.method import Method, SettingError, kinds_of, options_of
from fuzzyweb.engine.tables.validation.outline import Outline

EACH = "*"
AUTOMATIC = "auto"
NUMBER_WITH_COMMA = re.compile(r"\d,\d{3}\b|\b0,\d")  # as in 10,000 or 0,5


class ValuesField(forms.CharField):
    """A number, several, or a range such as 3-7. Left empty, it cleans to no value."""

    def __init__(self, info: FieldInfo, **options: Any) -> None:
        self.info = info
        usual = AUTOMATIC if info.default is None else info.default
        widget = forms.TextInput({"placeholder": usual, "autocomplete": "off"})
        super().__init__(widget=widget, max_length=500, **options)

    def clean(self, value: Any) -> list[Any]:
        text = super().clean(value)
        fractional = float in kinds_of(self.info)
        if NUMBER_WITH_COMMA.search(text) or (fractional and re.fullmatch(r"\d+,\d+", text)):
            raise forms.ValidationError(
                "Write a number with no comma, as in 0.5 or 10000, and a list with spaces: 3, 5."
            )
        return [None if word == AUTOMATIC else word for word in re.findall(r"[^,;\s]+", text)]


class OptionField(forms.ChoiceField):
    """One of a setting's options, or each of them."""

    def __init__(
        self, info: FieldInfo, values: Iterable[Any], follows_metric: bool, **options: Any
    ) -> None:
        self.values = {written(value): value for value in values}
        choices = [(name, name.replace("_", " ")) for name in self.values]
        usual = f"{written(info.default).replace('_', ' ')} (default)"
        if follows_metric:
            usual = "to suit the metric"
        super().__init__(choices=[("", usual), *choices, (EACH, "try each")], **options)

    def clean(self, value: Any) -> list[Any]:
        chosen = super().clean(value)
        return [value for name, value in self.values.items() if chosen in (name, EACH)]


class MethodForm(forms.Form):
    chosen = forms.BooleanField(required=False)

    def __init__(
        self,
        learner: Method[Any],
        data: Mapping,
        outlines: Sequence[Outline],
        metric: str | None = None,
    ) -> None:
        super().__init__(data, prefix=learner.name)
        self.learner, self.outlines = learner, outlines
        self.usual = usual_settings(learner.name, outlines, metric)
        self.is_baseline = isinstance(learner, Baseline)
        self.contenders: list[Contender] = []
        if learner.presets:
            self.fields["preset"] = forms.ChoiceField(
                choices=[("", "none"), *((name, name) for name in learner.presets)],
                required=False,
                help_text=_describe(learner.presets),
            )
        tasks = {outline.task for outline in outlines}
        for name, info in learner.settings.model_fields.items():
            if (task := learner.settings.only_for.get(name)) and tasks and task not in tasks:
                continue
            shared = {"required": False, "help_text": info.description or ""}
            options = options_of(info)
            self.fields[name] = (
                OptionField(info, options, name in BALANCED, **shared)
                if options
                else ValuesField(info, **shared)
            )

    @property
    def settings(self) -> list[forms.BoundField]:
        return [field for field in self if field.name != "chosen"]

    @property
    def has_settings_given(self) -> bool:
        return any(field.data for field in self.settings)

    @cached_property
    def usual_refusal(self) -> str | None:
        return self._refusal([self.learner.configure()])

    def full_clean(self) -> None:
        super().full_clean()
        if not self["chosen"].data:
            self.errors.clear()

    def clean(self) -> None:
        if self.errors or not self.cleaned_data["chosen"]:
            return
        values = {f.name: v for f in self.settings if (v := self.cleaned_data[f.name])}
        try:
            self.contenders = Contender.grid(self.learner.name, values, usual=self.usual)
        except SettingError as error:
            raise forms.ValidationError({error.setting: error.complaint}) from None
        except InputError as error:
            raise forms.ValidationError(str(error)) from None
        if refusal := self._refusal([each.configured()[1] for each in self.contenders]):
            raise forms.ValidationError(refusal)

    def _refusal(self, configurations: Sequence[Any]) -> str | None:
        refusals = (
            refusal_of_outline(self.learner, settings, outline)
            for settings in configurations
            for outline in self.outlines
        )
        return next(filter(None, refusals), None)


def written(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return AUTOMATIC if value is None else str(value)


def _describe(presets: Mapping[str, Mapping[str, Any]]) -> str:
    listed = {name: (f"{k} {written(v)}" for k, v in p.items()) for name, p in presets.items()}
    return " ".join(f"“{name}” sets {', '.join(values)}." for name, values in listed.items())
