import numpy as np
import pytest

from fuzzyweb.engine import InputError, fit
from fuzzyweb.engine.methods import singleton, weighted
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.methods.grid import Grid, Points
from tests.engine.samples import mixed, table_of


def noise(rows, inputs):
    columns = np.random.default_rng(0).random((inputs + 1, rows))
    return table_of({**{f"x{i}": cells for i, cells in enumerate(columns[1:])}, "y": columns[0]})


@pytest.mark.parametrize("method", [m.name for m in (*weighted.METHODS, *singleton.METHODS)])
@pytest.mark.parametrize(
    ("rows", "inputs", "cause"), [(50, 2000, "wide"), (50, 15, "wide"), (9000, 7, "large")]
)
def test_a_table_that_is_too_much_is_refused_with_a_way_out(method, rows, inputs, cause):
    with pytest.raises(InputError, match=f"too {cause}.*compact"):
        fit(noise(rows, inputs), method, labels=5)


def test_cells_are_told_apart_in_a_grid_too_large_to_number():
    grid = Grid(Examples.of(noise(40, 70)), 2)
    own = np.rint(grid.examples.scaled.T)
    assert (grid.occupied == np.unique(own, axis=0)).all()
    assert (grid.occupied[grid.cell_of_row] == own).all()


def test_rows_with_equal_inputs_share_a_point():
    examples = Examples.of(table_of(mixed()))
    points = Points.of(Grid(examples, 3), block=32)
    assert (points.scaled[:, points.point_of_row] == examples.scaled).all()
    assert np.count_nonzero(points.counts) == np.unique(examples.scaled, axis=1).shape[1] < 300
    assert points.means @ points.counts == pytest.approx(examples.scaled_y.sum())
