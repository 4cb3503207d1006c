"""A definition as a form has it so far, with what is wrong with it or worth a warning."""

from collections.abc import Sequence
from functools import cached_property
from uuid import UUID, uuid5

from django.http import QueryDict

from apps.datasets.models import SMALL_CELLS, DatasetVersion
from apps.experiments import launching
from apps.experiments.forms.launch import LaunchForm
from apps.experiments.forms.picker import MethodPicker
from apps.experiments.models import Experiment
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.evaluation.experiments import defining
from fuzzyweb.engine.evaluation.experiments.cautions import warnings_of
from fuzzyweb.engine.evaluation.experiments.definition import Definition


class Proposal:
    """Reading `errors` fills in `plan` and `warnings`, if there are no errors."""

    first_contender = 0

    def __init__(
        self,
        data: QueryDict,
        versions: Sequence[DatasetVersion],
        left_out: Sequence[str],
        metric: str | None,
    ) -> None:
        self.versions, self.picker = versions, MethodPicker(data, versions, left_out, metric)
        self.test: DatasetVersion | None = None
        self.plan: Definition | None = None
        self.warnings: list[str] = []

    def field_errors(self) -> list[str]:
        return self.picker.errors

    def define(self) -> Definition:
        raise NotImplementedError

    @cached_property
    def errors(self) -> list[str]:
        if errors := self.field_errors():
            return errors
        try:
            if not self.picker.contenders:
                raise InputError("Tick at least one method.")
            plan = self.define()
            # Larger tables are loaded and checked only by the launch itself.
            used = filter(None, [*self.versions, self.test])
            if sum(each.n_rows * each.n_columns for each in used) <= SMALL_CELLS:
                launching.check(self.versions, plan, self.test, self.first_contender)
        except InputError as error:
            return [str(error)]
        self.plan = plan
        self.warnings = warnings_of(plan, launching.as_datasets(self.versions))
        return []

    @property
    def n_runs(self) -> int:
        return self.plan.n_runs(len(self.versions)) if self.plan else 0


class NewProposal(Proposal):
    def __init__(self, data: QueryDict, versions: Sequence[DatasetVersion]) -> None:
        not_inputs = [*data.getlist("left_out"), data.get("group", ""), data.get("time", "")]
        super().__init__(data, versions, not_inputs, data.get("metric") or None)
        self.form = LaunchForm(data, versions)

    def field_errors(self) -> list[str]:
        own = [f"{field.label}: {field.errors[0]}" for field in self.form if field.errors]
        return [*own, *self.picker.errors]

    def define(self) -> Definition:
        self.test = self.form.cleaned_data["test"]
        return launching.define(self.versions, self.picker.contenders, **self.form.asked())

    @property
    def launch_key(self) -> UUID | None:
        """The same for a second click, but not after going back and changing something."""
        given = self.form.cleaned_data
        datasets = [version and version.pk for version in [*self.versions, self.test]]
        content = repr([self.plan, datasets, given["name"], given["notes"]])
        return given["key"] and uuid5(given["key"], content)


class ExtensionProposal(Proposal):
    def __init__(self, data: QueryDict, experiment: Experiment) -> None:
        super().__init__(
            data, experiment.versions, experiment.plan.left_out, experiment.plan.metric
        )
        self.before, self.test = experiment.plan, experiment.test_version
        self.first_contender = len(self.before.contenders)

    def define(self) -> Definition:
        datasets = launching.as_datasets(self.versions)
        return defining.extended(self.before, datasets, self.picker.contenders)

    @property
    def n_runs(self) -> int:
        return max(0, super().n_runs - self.before.n_runs(len(self.versions)))
