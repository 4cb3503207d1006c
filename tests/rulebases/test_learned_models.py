"""The models of the methods with parts of their own kind, on every page and in every export."""

import numpy as np
import pytest

from fuzzyweb.engine import fit
from fuzzyweb.engine.model.exports import FORMATS
from tests.engine.samples import smooth
from tests.rulebases.pages import url

PAGES = ("detail", "table", "case", "terms", "response", "errors", "use")


@pytest.mark.parametrize(
    ("method", "task", "settings"),
    [
        ("furia", "classification", {}),
        ("farc-hd", "classification", {"preset": "quick"}),
        ("anfis", "regression", {"epochs": 2, "max_coefficients": 10}),
    ],
)
def test_every_page_and_export_works(owner, keep, store, method, task, settings):
    idle = {"idle": [row * 7 % 11 for row in range(60)], "kind": list("pqr") * 20}
    dataset = store(idle | smooth(task, rows=60))
    model = fit(dataset.table(), method, **settings).rule_base
    stored = keep(model, dataset=dataset, method=method)
    addresses = [url(page, stored) for page in PAGES]
    addresses += [url("edit_rule", stored, 0), url("edit_terms", stored, model.used_inputs[0])]
    formats = [name for name in FORMATS if name != "fis" or not model.classes]
    addresses += [url("export", stored, name) for name in formats]
    assert {each: owner.get(each).status_code for each in addresses} == dict.fromkeys(
        addresses, 200
    )


def test_terms_that_go_by_their_numbers_work_everywhere(owner, keep, store):
    rows = smooth("regression")
    dataset = store(rows | {"a": np.exp(6 * rows["a"]), "y": np.exp(7 * rows["a"])})
    model = fit(dataset.table(), "wm", labels=3).rule_base
    assert model.inputs[1].term_names == ("low", "medium", "high")
    assert not any(term.name for term in (*model.inputs[0].terms, *model.output.terms))
    stored = keep(model, dataset=dataset, method="wm")
    addresses = [url(page, stored) for page in PAGES] + [url("edit_rule", stored, 0)]
    for address in addresses + [url("export", stored, name) for name in FORMATS]:
        assert owner.get(address).status_code == 200, address
    tuned = fit(dataset.table(), start=model, tune_terms=True).rule_base
    assert tuned.inputs[0].are_in_order(range(3))
