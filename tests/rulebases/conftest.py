"""Stored models to look at."""

import pytest
from django.test import Client

from apps.accounts.models import ApiToken
from apps.rulebases.models import StoredModel
from fuzzyweb.engine import fit
from fuzzyweb.engine.tables.validation.folds import Folds, Validation
from tests.engine.model.random_models import random_columns, random_model


@pytest.fixture
def keep(owner):
    """`keep(rule_base, dataset=version)` stores a model of `owner`'s."""

    def kept(rule_base, **fields):
        stored = StoredModel.of(rule_base, **{"name": "a model", "owner": owner.user, **fields})
        stored.save()
        return stored

    return kept


@pytest.fixture
def stored(keep, regression_data):
    """Wang-Mendel's rules for y from a and b, learned on the first of five folds."""
    table, validation = regression_data.table(), Validation()
    learned = fit(table.take(Folds(table, validation).rows(0)[0]), "wm", labels=3).rule_base
    rows = {"dataset": regression_data, "validation": validation.model_dump(), "fold": 0}
    return keep(learned, name="heights by rules", method="wm", **rows)


@pytest.fixture
def of_kind(keep, store):
    """A random model of one kind of reasoning, with rows that have gaps and a spare column."""

    def made(kind, change=lambda model: model, seed=1, make=random_model):
        model = change(make(*kind, seed))
        columns = random_columns(model, 60, seed)
        answers = model.labelled(model.infer(columns).answers)
        noisy = [(model.classes or [0.0, 0.5])[row % 2] for row in range(10)] + list(answers[10:])
        rows = {
            variable.name: [
                variable.written(cell) if variable.is_known(cell) else "" for cell in cells
            ]
            for variable, cells in zip(model.inputs, columns, strict=True)
        }
        spare = {"spare": [row % 7 for row in range(60)]}
        return keep(model, dataset=store(rows | spare | {model.target: noisy}))

    return made


@pytest.fixture
def api(teammate):
    token = ApiToken.issue(user=teammate.user, name="script")
    return Client(headers={"Authorization": f"Bearer {token}"})
