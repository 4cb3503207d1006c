"""The pages that show what a model says."""

import re
from dataclasses import replace

import numpy as np
import pytest

from apps.rulebases.display.charts import terms_figure
from apps.rulebases.models import StoredModel
from fuzzyweb.engine import fit
from fuzzyweb.engine.model.consequents import Linear
from fuzzyweb.engine.model.editing import change_rule, change_terms
from fuzzyweb.engine.model.rules import Condition, IsMissing, Rule
from tests.engine.model.random_models import KINDS, varied_model
from tests.engine.samples import smooth
from tests.rulebases.pages import SHARED, opened, url, words_of

MARKUP = "<img src=x>"


def with_markup(model):
    """Every name that a user can choose is written as HTML."""

    def renamed(variable):
        if hasattr(variable, "terms"):
            terms = tuple(replace(t, name=t.name and MARKUP + t.name) for t in variable.terms)
            return replace(variable, terms=terms)
        if variable.kind == "flag":
            return replace(variable, mark=variable.mark and MARKUP)
        return replace(variable, categories=tuple(MARKUP + name for name in variable.categories))

    return replace(
        model,
        target=MARKUP,
        inputs=tuple(replace(renamed(each), name=MARKUP + each.name) for each in model.inputs),
        classes=tuple(MARKUP + name for name in model.classes),
        output=model.output and renamed(model.output),
    )


def every_page(client, stored):
    pages = [
        opened(client, name, stored) for name in (*SHARED, "errors", "new_rule", "edit_default")
    ]
    pages += [
        opened(client, "table", stored, show=s, cell="1-1") for s in ("rules", "answers", "list")
    ]
    pages.append(opened(client, "case", stored, row=3, v0=9, v1=""))
    pages.append(opened(client, "response", stored, along=3))
    if stored.rule_base.wording.layers:
        pages.append(opened(client, "network", stored))
    return pages


@pytest.mark.parametrize("kind", KINDS, ids=" ".join)
@pytest.mark.parametrize("seed", [0, 1])
def test_every_kind_of_model_has_every_page_and_names_stay_text(kind, seed, of_kind, owner):
    stored = of_kind(kind, with_markup, seed + 2 * (KINDS.index(kind) % 2), varied_model)
    owner.post(url("switch_off", stored, 0))
    forms = [opened(owner, name, stored, 0) for name in ("edit_rule", "edit_terms")]
    for page in every_page(owner, stored) + forms:
        assert "&lt;img" in page.text
        assert "<img src=x" not in page.text and "u003Cimg" not in page.text
        assert not re.search(r"\b(nan|inf|None)\b", page.text)


@pytest.mark.parametrize("kind", [KINDS[2], KINDS[3], KINDS[5]], ids=" ".join)
def test_a_model_with_no_rules_has_every_page(kind, of_kind, owner):
    stored = of_kind(kind, lambda model: replace(model, rules=()))
    assert "There are no rules" in every_page(owner, stored)[0].text


def test_an_input_with_no_terms_has_every_page(of_kind, owner):
    def only_asking_for_blanks(model):
        inputs = (replace(model.inputs[0], terms=()), *model.inputs[1:])
        rules = (Rule(IsMissing(0), 1.0), Rule(Condition(3, (0,)), Linear(0, ((0, 2.0),))))
        return replace(model, inputs=inputs, rules=rules)

    stored = of_kind(KINDS[0])
    StoredModel.objects.update(document=only_asking_for_blanks(stored.rule_base).to_json())
    assert "It has no terms" in every_page(owner, stored)[3].text
    assert "Add a term" in opened(owner, "edit_terms", stored, 0).text
    table = opened(owner, "table", stored, show="rules", down=0, across=3)
    assert words_of(table, "td:has(#cell-2-0) b") == ["≈ 2"]


def test_a_model_outlives_its_dataset(stored, owner):
    stored.dataset.dataset.delete()
    assert "no dataset here" in every_page(owner, stored)[0].text


def test_a_model_of_one_input_has_a_table_of_one_row(keep, store, owner):
    version = store({name: smooth("regression")[name] for name in "ay"})
    pages = every_page(owner, keep(fit(version.table(), "wm", labels=3).rule_base, dataset=version))
    assert [len(cells) for _, cells in pages[1].context["table"].rows] == [3]


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e12, 0), (1, 1e6), (1, -2000)])
def test_terms_can_be_told_apart_on_any_scale(scale, shift, keep, store, owner):
    version = store({name: cells * scale + shift for name, cells in smooth("regression").items()})
    pages = every_page(owner, keep(fit(version.table(), "wm", labels=7).rule_base, dataset=version))
    values = [label.values.split()[-1] for label in pages[1].context["table"].axes[0].labels]
    assert len(set(values)) == 7
    control = pages[2].context["question"].controls()[0]
    low, high, step, _ = map(float, control.slider.values())
    assert low < float(control.text) < high and 200 <= (high - low) / step <= 2002


def test_the_scores_are_those_of_the_run(experiment, owner):
    run = experiment.runs.get(contender=0, fold=1)
    response = opened(owner, "detail", StoredModel.objects.get(run=run))
    results = response.context["model_page"].analysis.results
    assert results["test"].scores == pytest.approx(run.figures["test"])
    assert results["training"].scores == pytest.approx(run.figures["train"])
    assert "already seen: not a test score" in response.text
    assert response.context["folds"].n_folds == 2


def test_a_test_file_gives_the_test_rows(stored, keep, store, owner):
    test = store(smooth("regression", rows=40, seed=5), "later")
    rows = {"dataset": stored.dataset, "test_file": test, "validation": {"scheme": "test_file"}}
    model = keep(stored.rule_base, **rows)
    response = opened(owner, "errors", model)
    assert response.context["model_page"].analysis.results["test"].scores == stored.rule_base.score(
        test.table()
    )
    assert "file=test" in response.text
    case = opened(owner, "case", model, row=2, file="test").context["question"]
    assert (case.case.values[0], case.picked.part) == (test.table()["a"].values[1], "test")


def listed(client, stored, **query):
    context = opened(client, "detail", stored, **query).context
    own = [line for _, lines in context["effects"] for line in lines]
    return [display for display, _ in (*own, *context["rules"])]


def test_the_rules_are_filtered_and_sorted(of_kind, owner):
    stored = of_kind(("poll", "class"))
    rules, every = stored.rule_base.rules, list(range(len(stored.rule_base.rules)))

    def chosen(**query):
        return [display.index for display in listed(owner, stored, **query)]

    assert chosen(answer=1) == [i for i in every if rules[i].consequent.position == 1] != []
    assert chosen(weight=0.5) == [i for i in every if abs(rules[i].weight) >= 0.5] != every
    assert chosen(input=3) == [i for i in every if 3 in rules[i].inputs] != every
    supports = [display.figures.support for display in listed(owner, stored, sort="support")]
    assert supports == sorted(supports, reverse=True)
    assert chosen(support=round(supports[0])) == chosen(sort="support")[:1]
    assert chosen(sort="weight") == sorted(every, key=lambda i: -abs(rules[i].weight))
    for order in ("input", "answer", "without"):
        assert sorted(chosen(sort=order)) == every
    assert chosen(input="x", answer=99, weight="nan", sort="?") == every


def test_a_long_list_is_paged_and_opens_on_the_rules_that_cover_most(keep, store, owner):
    version = store(smooth("regression", rows=1000))
    stored = keep(fit(version.table(), "wm", labels=11).rule_base, dataset=version)
    supports = [display.figures.support for display in listed(owner, stored)]
    assert len(supports) == 50 and supports == sorted(supports, reverse=True)
    assert listed(owner, stored, sort="number", page=2)[0].number == 51


def test_a_cell_shows_its_rule(stored, owner):
    response = opened(owner, "table", stored, cell="2-0")
    (display,) = (line.display for line in response.context["selection"]["reasons"].lines)
    assert display.rule.conditions_by_input == {0: Condition(0, (2,)), 1: Condition(1, (0,))}
    swapped = opened(owner, "table", stored, cell="0-2", down=1, across=0)
    assert [e.display.index for e in swapped.context["selection"]["reasons"].lines] == [
        display.index
    ]


def test_rules_have_roles_only_where_their_weights_differ(stored, keep, owner):
    assert "within 0.05" not in opened(owner, "table", stored).text
    weighted = keep(change_rule(stored.rule_base, 0, weight=0.5))
    roles = opened(owner, "table", weighted).context["analysis"].roles
    assert roles[0] == "complementary" and "cooperative" in roles.values()
    assert "within 0.05" in opened(owner, "table", weighted).text


def test_a_cell_with_no_rule_says_how_much_is_reached_and_what_its_centre_gets(stored, keep, owner):
    sparse = keep(replace(stored.rule_base, rules=stored.rule_base.rules[:1]))
    response = opened(owner, "table", sparse, cell="1-1")
    assert words_of(response, "td:has(#cell-1-1)") == ["25% reached centre: no rule"]
    assert "At its centre no rule applies" in words_of(response, "#selection")[0]
    case = owner.get(url("case", sparse) + "?" + response.context["selection"]["case_query"])
    assert "No rule covers this case" in case.text


def test_rules_and_answers_show_the_same_slice(keep, store, owner):
    version = store({"c": np.random.default_rng(1).random(150) ** 4, **smooth("regression")})
    stored = keep(fit(version.table(), "wm", labels=3).rule_base)
    for query in ({}, {"v0": 0.9}):
        rules, answers = (
            opened(owner, "table", stored, show=show, down=1, across=2, **query).context["table"]
            for show in ("rules", "answers")
        )
        assert rules.case == answers.case and rules.held[0].term == (2 if query else 0)
    fullest = opened(owner, "table", stored, show="answers", down=1, across=2).context["table"]
    assert ["uncovered" in cell.classes for cell in fullest.cells] == [
        not cell.rules
        for cell in opened(owner, "table", stored, down=1, across=2).context["table"].cells
    ]


def test_rules_that_add_up_show_answers_at_the_held_values(of_kind, owner):
    stored = of_kind(("weighted_sum", "number"))
    context = opened(owner, "table", stored, down=0, across=3, cell="2-1", v1=0.9, v2=0.1).context
    a = context["table"].axes[0].levels[2].cell
    expected = stored.rule_base.explain({"a": a, "b": 0.9, "c": 0.1, "d": "q"})
    assert context["selection"]["reasons"].explanation.firings == expected.firings
    assert f"<b>{expected.answer:.4g}</b>" in context["table"].selected.html
    opening = opened(owner, "table", stored).context["table"]
    assert opening.inputs == opening.analysis.importances.argsort()[::-1][:2].tolist()


def test_nonsense_in_the_address_is_ignored(stored, owner):
    nonsense = {"down": "9", "across": "²", "cell": "9-9", "show": "x", "t0": "-1", "page": "x"}
    assert opened(owner, "table", stored, **nonsense).context["table"].inputs == [0, 1]
    assert owner.get(url("network", stored)).status_code == 404


def test_the_terms_chart_draws_rows_and_terms_before_tuning(stored):
    before = stored.rule_base.inputs[0]
    after = change_terms(stored.rule_base, 0, {1: {"peak": 0.3}}).inputs[0]
    rows, *lines = terms_figure(after, stored.dataset.table()["a"].values, before)["data"]
    assert rows["customdata"].sum() == 150
    peaks = [line["x"][line["y"].argmax()] for line in lines if line["name"] == "medium"]
    assert peaks == [before.terms[1].peak, 0.3]
