"""What to learn, and what to lock."""

from functools import partial
from typing import Any, NamedTuple

from django import forms
from django.http import QueryDict

from apps.rulebases.display.record import term_name
from apps.rulebases.model_page import STALE_FORM, ModelPage
from apps.rulebases.models import Refit
from apps.rulebases.remembering import start_of
from fuzzyweb.engine.methods.refit.settings import (
    MOST_NEW_RULES,
    RefitSettings,
    lock_name,
    own_term_places,
    scales_of,
    terms_of_rule,
)
from fuzzyweb.engine.model.explaining.sentences import MOST_LABELS


class Lock(NamedTuple):
    value: int | str
    title: str
    details: str
    is_ticked: bool
    is_own: bool = False  # an own term, which always stays


def _switch(name: str, label: str) -> forms.Field:
    return forms.BooleanField(
        label=label, required=False, help_text=RefitSettings.model_fields[name].description or ""
    )


class RefitForm(forms.Form):
    tune_weights = _switch("tune_weights", "Refit the weights")
    tune_terms = _switch("tune_terms", "Tune the terms")
    add_rules = forms.IntegerField(
        label="Most rules to add",
        required=False,
        min_value=0,
        max_value=MOST_NEW_RULES,
        help_text="For what is still unexplained. It stops sooner where more do not help.",
    )
    lift_directions = forms.BooleanField(
        label="Lift the directions", required=False, help_text="Let each input act either way."
    )
    lift_limits = forms.BooleanField(
        label="Lift the range", required=False, help_text="Let answers leave the output’s range."
    )

    def __init__(
        self, model_page: ModelPage, data: QueryDict | None, earlier: Refit | None = None
    ) -> None:
        """It starts with the settings of an `earlier` refit, or else with the model's own locks."""
        self.model_page = model_page
        self.model = model = start_of(model_page.stored, model_page.model)
        usual = RefitSettings(**earlier.settings if earlier else {})
        initial = usual.model_dump() | {"add_rules": usual.most_new_rules(model)}
        initial |= {
            "lift_directions": not usual.keep_directions,
            "lift_limits": not usual.keep_limits,
        }
        super().__init__(data, initial=initial)
        if not model.record.directions:
            del self.fields["lift_directions"]
        if not model.record.limits:
            del self.fields["lift_limits"]
        self.locks = {
            "lock_rules": [str(position + 1) for position in usual.locked_rules(model)],
            "lock_terms": [term_name(model, place) for place in usual.locked_terms(model)],
        }
        if data and "seen" in data:  # Train further shows no locks, and so keeps the model's own.
            self.locks = {name: data.getlist(name) for name in self.locks}

    def clean(self) -> None:
        if obstacle := self.model_page.refit_obstacle:
            raise forms.ValidationError(obstacle)
        # Locks go by number, so they hold only for the model that the form showed.
        if not self.model_page.has_seen(self.model_page.edits.revision):
            raise forms.ValidationError(STALE_FORM)

    @property
    def settings(self) -> dict[str, Any]:
        """To add no rules to a model that has some is the default, and needs no mention."""
        most = self.cleaned_data["add_rules"] or (None if self.model.rules else 0)
        asked = self.cleaned_data | self.locks | {"add_rules": most}
        asked["keep_directions"] = not asked.pop("lift_directions", False)
        asked["keep_limits"] = not asked.pop("lift_limits", False)
        return asked

    @property
    def rules(self) -> list[Lock]:
        ticked = set(self.locks["lock_rules"])
        sentence = partial(self.model.sentence, with_numbers=False, most_labels=MOST_LABELS)
        return [
            Lock(number, sentence(rule), "", str(number) in ticked)
            for number, rule in enumerate(self.model.rules, 1)
        ]

    @property
    def terms(self) -> list[tuple[str, list[Lock]]]:
        """The name of each input and of the target, with its terms that some rule depends on.

        It is no dict, since a template would take an input named "items" for its method.
        """
        model, ticked, found = self.model, set(self.locks["lock_terms"]), dict[str, list[Lock]]()
        used = {place for at in range(len(model.rules)) for place in terms_of_rule(model, at)}
        own = own_term_places(model)
        for index, (name, scale) in scales_of(model).items():
            for at, term in enumerate(scale.term_names):
                if (index, at) in used or lock_name(name, term) in ticked:
                    value = lock_name(name, term)
                    lock = Lock(
                        value, term, scale.term_values(at), value in ticked, (index, at) in own
                    )
                    found.setdefault(name, []).append(lock)
        return list(found.items())
