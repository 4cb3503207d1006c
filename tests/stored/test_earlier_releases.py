"""What users stored with each release opens whole: models, bundles and the database."""

import json
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command

from apps.accounts.models import ApiToken
from apps.datasets.models import DatasetVersion
from apps.experiments import launching
from apps.experiments.models import Experiment, Run
from apps.rulebases.models import StoredModel
from fuzzyweb.engine import RuleBase, read_table
from fuzzyweb.engine.evaluation.bundles.reading import read_bundle
from fuzzyweb.engine.evaluation.bundles.repeating import discrepancies, prepare
from fuzzyweb.engine.evaluation.experiments.contenders import Contender
from fuzzyweb.engine.evaluation.experiments.parallel import perform_all
from fuzzyweb.engine.evaluation.experiments.runs import Record
from fuzzyweb.engine.tables.validation.folds import Validation
from tests.engine.tables.helpers import cells
from tests.fixtures.datasets import csv_bytes
from tests.fixtures.experiments import work
from tests.stored.weighted import POLICIES, claims
from tests.stored.workbench import ask

RELEASES = [path.parent for path in Path(__file__).parent.glob("*/expected.json")]
WORKBENCHES = [path.parent for path in Path(__file__).parent.glob("*/workbench.json")]
WEIGHTED = [path.parent for path in Path(__file__).parent.glob("*/rates.zip")]


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


def expected(release):
    return json.loads((release / "expected.json").read_bytes()).items()


def assert_answers(model, release, kept):
    rows = read_table(release / "rows.csv")
    answers = kept["predictions"] if model.classes else pytest.approx(kept["predictions"], rel=1e-9)
    assert model.predict(rows).tolist() == answers
    assert model.covered(rows).tolist() == kept["covered"]


def test_models_give_the_predictions_that_they_gave(release):
    kinds = set()
    for name, kept in expected(release):
        model = RuleBase.from_json((release / name).read_bytes())
        assert_answers(model, release, kept)
        kinds.add(model.reasoning.kind)
    assert len(kinds) == 5


def test_the_bundle_opens_with_its_data_and_models(release):
    bundle = read_bundle(release / "experiment.zip")
    assert [read_table(content).n_rows for content in bundle.contents()] == [60]
    assert all(run.figures for run in bundle.runs)
    assert len([RuleBase.from_json(run.model) for run in bundle.runs if run.model]) == 8


def test_the_database_opens_with_everything_in_it(release, transactional_db, client):
    call_command("restore", release / "team.backup")
    for _, kept in expected(release):
        assert_answers(StoredModel.objects.get(pk=kept["id"]).rule_base, release, kept)
    for version in DatasetVersion.objects.all():
        assert version.table().n_rows == version.n_rows == read_table(version.content()).n_rows
        assert cells(version.table()) == cells(read_table(version.content(), **version.options))
    assert client.get("/shared/kept/", follow=True).status_code == 200

    client.force_login(User.objects.get(), "django.contrib.auth.backends.ModelBackend")
    for kind, count in ((DatasetVersion, 2), (Experiment, 2), (Run, 18), (StoredModel, 16)):
        pages = [client.get(each.get_absolute_url()) for each in kind.objects.all()]
        assert [page.status_code for page in pages] == [200] * count


@pytest.mark.parametrize(
    "path",
    [release / "experiment.zip" for release in RELEASES]
    + [release / name for release in WEIGHTED for name in ("rates.zip", "survey.zip")],
    ids=lambda path: f"{path.parent.name}-{path.stem}",
)
def test_a_bundle_is_repeated_on_the_folds_that_it_had(path):
    bundle = read_bundle(path)
    datasets = prepare(bundle.manifest, bundle.contents())
    definition = bundle.manifest.definition
    cells = [run.cell for run in bundle.runs if definition.contenders[run.cell[1]].is_baseline]
    again = list(perform_all(definition, datasets, cells, processes=1))
    assert again
    assert discrepancies(bundle, datasets, again) == []


def test_a_repeat_names_the_columns_that_are_now_read_differently(release):
    bundle = read_bundle(release / "experiment.zip")
    definition = bundle.manifest.definition
    table = read_table(*bundle.contents(), kinds={"a": "category"})
    datasets = [definition.folds(0, table)]
    cells = [run.cell for run in bundle.runs if definition.contenders[run.cell[1]].is_baseline]
    again = list(perform_all(definition, datasets, cells, processes=1))
    assert "differently: see “a” in" in discrepancies(bundle, datasets, again)[-1]


@pytest.mark.parametrize(("name", "has_changed"), [("0.2.0", True), ("0.3.0", False)])
def test_another_guess_fails_a_repeat_unless_guessing_has_changed_since(name, has_changed):
    bundle = read_bundle(Path(__file__).parent / name / "experiment.zip")
    datasets = prepare(bundle.manifest, bundle.contents())
    run = next(run for run in bundle.runs if run.cell.fold is not None)

    def with_other(part):
        again = run._replace(figures=run.figures | {part: run.figures[part] | {"accuracy": 0.01}})
        return discrepancies(bundle, datasets, [again])

    assert (with_other("guess") == []) == has_changed
    assert with_other("test")[0] == "1 run of 1 gave other scores."


def test_an_earlier_refit_is_not_repeated_nor_taken_for_another_reading():
    bundle = read_bundle(Path(__file__).parent / "0.2.0/workbench.zip")
    assert "refit has changed" in bundle.manifest.definition.contenders[-1].obstacle
    datasets = prepare(bundle.manifest, bundle.contents())
    unscored = [Record(bundle.runs[0].cell)]
    assert discrepancies(bundle, datasets, unscored)[-1].endswith("gave another model.")


def test_an_experiment_is_extended_on_the_folds_that_it_had(release, transactional_db):
    call_command("restore", release / "team.backup")
    for experiment in Experiment.objects.all():
        launching.extend(experiment, Contender.grid("tree"))
        work()
        runs = experiment.runs.filter(fold=0).order_by("pk")
        earlier, added = runs.first(), runs.last()
        assert added.out_of_fold().rows.tolist() == earlier.out_of_fold().rows.tolist()
        validation = dict(earlier.rule_base.validation)
        del validation["left_out"]
        assert Validation(**validation) == experiment.plan.validation
        assert experiment.runs.filter(fold=None).first().rule_base.estimate["guess"] > 0


def assert_holds(answer, kept):
    """A later release may add keys."""
    if isinstance(kept, dict):
        for key, value in kept.items():
            assert_holds(answer[key], value)
    elif isinstance(kept, list):
        for pair in zip(answer, kept, strict=True):
            assert_holds(*pair)
    else:
        assert answer == (pytest.approx(kept) if isinstance(kept, float) else kept)


@pytest.mark.parametrize("release", WORKBENCHES, ids=lambda folder: folder.name)
def test_folds_terms_imports_refits_and_checks_open_as_they_were(release, transactional_db, client):
    call_command("restore", release / "workbench.backup")
    token = ApiToken.issue(user=User.objects.get(), name="test")
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {token}"
    for path, body, kept in json.loads((release / "workbench.json").read_bytes()):
        assert_holds(ask(client, path, body), kept)

    bundle = read_bundle(release / "workbench.zip")
    assert bundle.manifest.definition.validation.scheme == "published"
    assert len([RuleBase.from_json(run.model) for run in bundle.runs if run.model]) == 9


@pytest.mark.parametrize("release", WEIGHTED, ids=lambda folder: folder.name)
def test_a_bundle_keeps_its_weights_exposure_and_time_order(release):
    [rates], [survey] = (
        prepare(bundle.manifest, bundle.contents())
        for bundle in map(read_bundle, (release / "rates.zip", release / "survey.zip"))
    )
    assert rates.validation.time == "sold"
    assert rates.table.exposures.tolist() == rates.table["years"].values.tolist()
    assert rates.table.input_names == ["sold (trend)", "sold (day of year)", "agent", "age"]
    assert rates.table["age"].kind == "number" and rates.table["age"].missing.any()
    represents = survey.table["represents"].values
    assert survey.table.weights.values == pytest.approx(represents / represents.mean())


@pytest.mark.parametrize("release", WEIGHTED, ids=lambda folder: folder.name)
def test_a_model_keeps_its_exposure_what_it_was_told_and_the_rows_it_has_seen(release):
    model, bundle = RuleBase.load(release / "refitted.json"), read_bundle(release / "rates.zip")
    record = model.record
    assert (record.directions, record.locked_rules, record.loss) == ({"age": -1}, (0,), "poisson")
    assert [term.name for term in record.own_terms["age"]] == ["young"]
    assert model.has_learned_from(prepare(bundle.manifest, bundle.contents())[0].table)
    assert not model.has_learned_from(read_table(csv_bytes(claims(300, seed=1)), exposure="years"))
    one, three = (model.explain(POLICIES[0] | {"years": n}).prediction for n in (1, 3))
    assert three == pytest.approx(3 * one) and one > 0
