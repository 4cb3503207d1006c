"""What the page that deletes something says will go with it."""

from apps.core.deletion import consequences
from apps.rulebases.models import StoredModel
from fuzzyweb.engine.methods.by_hand import empty_model


def test_an_experiment_takes_its_runs_and_models_and_is_not_counted_again(experiment):
    counts = {
        group.noun: group.count for group in consequences(experiment, experiment.owner).deleted
    }
    assert counts == {"rule bases": 4, "runs": 7, "sets of predictions": 7}


def test_an_experiment_stands_in_the_way_of_deleting_its_dataset(experiment):
    [obstacle] = consequences(experiment.versions[0].dataset, experiment.owner).obstacles
    assert (obstacle.count, obstacle.noun) == (1, "experiment")


def test_the_models_that_lose_their_rows_are_named(regression_data, owner, teammate):
    model = empty_model(regression_data.table())
    StoredModel.of(model, name="Theo’s own", owner=teammate.user, dataset=regression_data).save()
    page = owner.get(f"/delete/dataset/{regression_data.dataset_id}/")
    assert "lose their rows" in page.text and "Theo’s own" in page.text
