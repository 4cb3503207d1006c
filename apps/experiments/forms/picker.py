"""Choose among all the methods, and fill the choice in from another experiment."""

import json
import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.http import QueryDict

from apps.datasets.models import DatasetVersion
from apps.experiments import launching
from apps.experiments.forms.methods import EACH, MethodForm, written
from apps.rulebases.models import BY_HAND, StoredModel
from apps.rulebases.remembering import start_of
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.evaluation.experiments.contenders import MAX_CONTENDERS, Contender, Start
from fuzzyweb.engine.evaluation.experiments.learners import all_learners, plugin_faults
from fuzzyweb.engine.methods.method import Method, options_of
from fuzzyweb.engine.methods.refit.learner import REFIT
from fuzzyweb.engine.methods.registry import DEFAULT, GROUPS

MOST_OWN_MODELS = 10
PLUGINS = "From plug-ins"
BASELINES = "Baselines, which have scores but no rules"


class Group(NamedTuple):
    title: str
    forms: list[MethodForm]
    is_open: bool

    @property
    def names(self) -> list[str]:
        return [form.learner.name for form in self.forms]


class Copy(NamedTuple):
    """A contender of the original that a clone keeps as it is."""

    value: str  # its method and settings, as JSON
    contender: Contender


class MethodPicker:
    """A form for each method that suits the datasets, and for any other that is ticked."""

    def __init__(
        self,
        data: QueryDict,
        versions: Sequence[DatasetVersion],
        left_out: Sequence[str],
        metric: str | None,
    ) -> None:
        outlines = [version.outline.without(left_out) for version in versions]
        # The weight or the exposure, which most methods cannot take.
        self.weighting = next(filter(None, (each.weight or each.exposure for each in outlines)), "")
        self.forms = []
        for name, learner in all_learners().items():
            serves_task = all(each.task in learner.tasks for each in outlines)
            suits = serves_task and (learner.takes_weights or not self.weighting)
            if suits or f"{name}-chosen" in data:
                self.forms.append(MethodForm(learner, data, outlines, metric))
        self.faults = plugin_faults()
        self._usual = launching.usual_methods(versions)
        self.copies: list[Copy] = []
        self._copy_errors = []
        for value in data.getlist("copy")[: MAX_CONTENDERS + 1]:
            try:
                given = json.loads(value)
                start = Start(**given.pop("start")) if "start" in given else None
                [contender] = Contender.grid(**given, start=start)
                self.copies.append(Copy(value, contender))
            except InputError as error:
                self._copy_errors.append(f"A setting of the original was not copied. {error}")
            except (ValueError, TypeError, AttributeError):
                self._copy_errors.append("A method of the original could not be copied.")

        self.own_models = _own_models(versions)
        self.starts = [each for each in self.own_models if str(each.pk) in data.getlist("start")]

    @property
    def is_used(self) -> bool:
        return bool(self.starts) or any(form["chosen"].data for form in self.forms)

    @property
    def default(self) -> MethodForm:
        return next(form for form in self.forms if form.learner.name == DEFAULT)

    @property
    def groups(self) -> list[Group]:
        """All but the default method, by what a user wants."""
        titles = {method.name: title for title, methods in GROUPS.items() for method in methods}
        members: dict[str, list[MethodForm]] = {
            title: [] for title in (*GROUPS, PLUGINS, BASELINES)
        }
        for form in self.forms:
            if form.learner.name != DEFAULT:
                title = BASELINES if form.is_baseline else titles.get(form.learner.name, PLUGINS)
                members[title].append(form)
        return [
            Group(title, forms, any(map(self._needs_attention, forms)))
            for title, forms in members.items()
            if forms
        ]

    def _needs_attention(self, form: MethodForm) -> bool:
        is_unusual = form.learner.name not in self._usual or form.has_settings_given
        return bool(form.errors or (form["chosen"].data and is_unusual))

    @property
    def errors(self) -> list[str]:
        own = [
            f"{form.learner.name}{'' if name == '__all__' else f', {name}'}: {messages[0]}"
            for form in self.forms
            for name, messages in form.errors.items()
        ]
        return own + self._copy_errors

    @property
    def contenders(self) -> list[Contender]:
        found = [each for form in self.forms if form.is_valid() for each in form.contenders]
        for stored in self.starts:
            found += Contender.grid(REFIT, start=Start.of(stored.name, start_of(stored)))
        present = [(each.implementation, each.settings) for each in found]
        copied = (copy.contender for copy in self.copies)
        return found + [c for c in copied if (c.implementation, c.settings) not in present]


def _own_models(versions: Sequence[DatasetVersion]) -> list[StoredModel]:
    """The newest models that people wrote for one of these datasets, or attached to it."""
    own = StoredModel.objects.filter(method__in=("", BY_HAND), archived=False, n_rules__gt=0)
    own = own.filter(dataset__dataset__in=[each.dataset_id for each in versions])
    return list(own.defer("document", "changes").order_by("-pk")[:MOST_OWN_MODELS])


def ticked(methods: Iterable[str]) -> dict[str, list[str]]:
    return {f"{name}-chosen": ["on"] for name in methods}


def as_form_data(contenders: Sequence[Contender]) -> dict[str, list[str]]:
    """What a user would enter to get exactly these contenders, in today's version of each method.

    Where a method's settings are no full grid, as after adding methods, each is copied singly.
    """
    data: dict[str, list[str]] = {"copy": []}
    for name, learner in all_learners().items():
        own = [_current(learner, each) for each in contenders if each.method == name]
        own = [settings for index, settings in enumerate(own) if settings not in own[:index]]
        if own and (fields := _as_grid(learner, own)) is not None:
            data |= ticked([name]) | fields
        else:
            data["copy"] += [json.dumps({"method": name, "values": each}) for each in own]
    for refit in (each for each in contenders if each.start):
        copy = refit.model_dump(include={"method", "start"}) | {"values": refit.settings}
        data["copy"].append(json.dumps(copy))
    return data


def _current(learner: Method[Any], contender: Contender) -> dict[str, Any]:
    """Its settings, without those that the method no longer has, and with any that are new."""
    fields = learner.settings.model_fields
    return {name: contender.settings.get(name, info.default) for name, info in fields.items()}


def _as_grid(learner: Method[Any], tried: list[dict[str, Any]]) -> dict[str, list[str]] | None:
    """The fields that expand into just these settings, or None if no fields would."""
    fields, counts = {}, []
    for name, info in learner.settings.model_fields.items():
        values, options = list(dict.fromkeys(each[name] for each in tried)), options_of(info)
        is_each = len(values) > 1 and bool(options)
        counts.append(len(options if is_each else values))
        if values != [info.default]:
            fields[f"{learner.name}-{name}"] = [
                EACH if is_each else ", ".join(map(written, values))
            ]
    return fields if math.prod(counts) == len(tried) else None
