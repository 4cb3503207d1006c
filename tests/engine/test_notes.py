"""One list of notes, which the command, Python and the estimators all pass on."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from fuzzyweb.cli import main
from fuzzyweb.engine import FitWarning, FuzzyClassifier, fit

RNG = np.random.default_rng(0)
LEFT = RNG.random(300) < 0.4
STAFF = pd.DataFrame(
    {
        "age": RNG.integers(20, 70, 300),
        "comment": [f"Said so in talk number {n}, and at some length" for n in range(300)],
        "exit_form": np.where(LEFT, "sent", "unsent"),
        "stayed": (~LEFT).astype(int),
    }
)


def test_every_interface_gives_the_same_notes(tmp_path):
    with pytest.warns(FitWarning) as warned:
        notes = fit(STAFF).notes
    assert [str(each.message) for each in warned] == list(notes)
    assert {each.filename for each in warned} == {__file__}
    leak, unused = notes
    assert leak.startswith("“exit_form” gives the target away")
    assert unused == "“comment” is not used: free text."

    with pytest.warns(FitWarning):
        assert FuzzyClassifier().fit(STAFF.drop(columns="stayed"), STAFF.stayed).notes_ == notes
    STAFF.to_csv(path := tmp_path / "staff.csv", index=False)
    assert CliRunner().invoke(main, ["fit", str(path)]).stderr.splitlines() == list(notes)
    compared = CliRunner().invoke(main, ["compare", str(path), "--method", "chi", "--jobs", "1"])
    assert set(notes) <= set(compared.stderr.splitlines())


def test_the_class_of_a_direction_is_named_before_the_search():
    def stop(snapshot):
        raise KeyboardInterrupt

    with pytest.warns(FitWarning) as warned, pytest.raises(KeyboardInterrupt):
        fit(STAFF[["age", "stayed"]], increasing=["age"], on_progress=stop)
    assert "Directions refer to the chance of “1”." in [str(each.message) for each in warned]


def test_a_disagreement_is_judged_by_the_rate_and_by_the_counts():
    rng = np.random.default_rng(0)
    age = rng.uniform(20, 70, 3000).round()
    years = np.where(age < 45, 10.0, 1.0)  # The young have more claims, at a lower rate.
    policies = {"age": age, "years": years, "claims": rng.poisson(years * age / 50)}
    assert not fit(policies, exposure="years", increasing=["age"]).notes
    [note] = fit(policies, exposure="years", decreasing=["age"]).notes
    assert "the rate of “claims” rises" in note

    cells = {"dose": [1, 1, 2, 2], "cured": ["yes", "no"] * 2, "n": [300, 700, 100, 900]}
    result = fit(cells, target="cured", weight="n", positive="yes", increasing=["dose"])
    assert "falls by about 20 points" in result.notes[-1]
