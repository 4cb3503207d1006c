"""Tables to try the product on: sets that scikit-learn ships, and a generated test function."""

import csv
import hashlib
import io
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from django.contrib.auth.models import User

from apps.datasets.models import DatasetVersion
from apps.datasets.storage import add_dataset
from fuzzyweb.engine.evaluation.functions import FUNCTIONS, Function
from fuzzyweb.engine.tables.options import Task

Columns = Mapping[str, Any]


class Example(NamedTuple):
    name: str
    task: Task
    description: str
    columns: Callable[[], Columns]
    credit: str = ""

    def content(self) -> bytes:
        columns, text = self.columns(), io.StringIO()
        csv.writer(text).writerows([columns, *zip(*columns.values(), strict=True)])
        return text.getvalue().encode()


def _shipped(name: str, target: str, **options: Any) -> Columns:
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")(**options)
    answers = bunch.target_names[bunch.target] if "target_names" in bunch else bunch.target
    return {**dict(zip(bunch.feature_names, bunch.data.T, strict=True)), target: answers}


def _diabetes() -> Columns:
    names = ["age", "sex", "body mass index", "blood pressure", "total cholesterol", "LDL", "HDL"]
    names += ["cholesterol / HDL", "log triglycerides", "blood sugar", "progression"]
    columns = dict(zip(names, _shipped("diabetes", "y", scaled=False).values(), strict=True))
    # The source does not say which code is which sex.
    return columns | {"sex": [f"code {code:.0f}" for code in columns["sex"]]}


def _test_function(function: Function) -> Example:
    inputs = "one input" if function.inputs == 1 else "two inputs"
    return Example(
        function.title,
        "regression",
        f"A test function of {inputs}: {function.formula}.",
        lambda: function.sample(250 * function.inputs, seed=1),
    )


EXAMPLES = {
    "iris": Example(
        "Iris flowers",
        "classification",
        "Tell three species apart by the size of their petals and sepals.",
        lambda: _shipped("iris", "species"),
        "Anderson's measurements, in Fisher (1936), as scikit-learn ships them.",
    ),
    "diabetes": Example(
        "Diabetes",
        "regression",
        "Predict how far the disease advances in a year, from ten measurements.",
        _diabetes,
        "From Efron, Hastie, Johnstone and Tibshirani (2004), as scikit-learn ships it.",
    ),
    "wine": Example(
        "Wine",
        "classification",
        "Name a wine's cultivar from its chemical analysis.",
        lambda: _shipped("wine", "cultivar"),
        "From Forina et al. and the UCI repository, as scikit-learn ships it.",
    ),
    "breast-cancer": Example(
        "Breast cancer",
        "classification",
        "Tell benign from malignant by thirty measures of cell nuclei.",
        lambda: _shipped("breast_cancer", "diagnosis"),
        "From Wolberg, Street and Mangasarian and the UCI repository, as scikit-learn ships it.",
    ),
    "sinc": _test_function(FUNCTIONS["sinc"]),
}


def add_example(owner: User, key: str) -> DatasetVersion:
    """The member's copy of an example, made the first time that they ask for it."""
    example = EXAMPLES[key]
    content = example.content()
    mine = DatasetVersion.objects.filter(dataset__owner=owner, dataset__archived=False, number=1)
    copies = mine.filter(dataset__name=example.name, checksum=hashlib.sha256(content).hexdigest())
    return copies.first() or add_dataset(
        owner,
        f"{key}.csv",
        content,
        example.name,
        f"{example.description} {example.credit}".strip(),
    )
