"""The scores by which methods can be compared."""

from typing import NamedTuple

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.table import Task


class Metric(NamedTuple):
    name: str
    title: str  # as it stands inside a sentence
    meaning: str
    task: Task

    @property
    def is_error(self) -> bool:
        """Whether it is in the target's units, and lower is better."""
        return self.task == "regression" and self.name != "r2"

    @property
    def is_share(self) -> bool:
        return self.task == "classification"

    @property
    def sign(self) -> int:
        """What to multiply a score by, so that more is better."""
        return -1 if self.is_error else 1

    @property
    def heading(self) -> str:
        return self.title[0].upper() + self.title[1:]

    def format(self, score: float) -> str:
        return self.rounded(score)[0]

    def rounded(self, mean: float, spread: float | None = None) -> list[str]:
        """A mean to four digits and, if it has one, its spread to the same decimal place."""
        values = [mean] if spread is None else [mean, spread]
        if self.is_share:
            return [f"{mean:.1%}", *(f"{100 * value:.1f}" for value in values[1:])]
        power = int(f"{mean:.3e}".partition("e")[2])
        if not self.is_error:
            power = max(power, 0)
        layout = f",.{max(0, 3 - power)}f" if -5 < power < 12 else ".3e"
        return [format(value, layout) for value in values]


_ALL = (
    Metric("rmse", "RMSE", "The typical error, where large ones count more.", "regression"),
    Metric("mae", "MAE", "The average size of an error.", "regression"),
    Metric("r2", "R²", "The share of the target's variance that is explained.", "regression"),
    Metric("max_error", "largest error", "The worst error in a fold.", "regression"),
    Metric("half_mse", "MSE/2", "Half the mean squared error, as in papers.", "regression"),
    Metric("accuracy", "accuracy", "The share of rows with the right class.", "classification"),
    Metric(
        "balanced_accuracy",
        "balanced accuracy",
        "The share that is right in each class, averaged over the classes.",
        "classification",
    ),
    Metric(
        "macro_f1",
        "macro F1",
        "Precision and recall in one figure, averaged over the classes.",
        "classification",
    ),
)
METRICS = {metric.name: metric for metric in _ALL}


def metrics_for(*tasks: Task) -> list[Metric]:
    return [metric for metric in _ALL if metric.task in tasks]


def metric_for(task: Task, name: str | None = None) -> Metric:
    """The named metric if it suits the task, or else the task's usual one."""
    return next((each for each in metrics_for(task) if each.name == name), metrics_for(task)[0])


def require_metric(name: str | None, *tasks: Task) -> None:
    offered = [metric.name for metric in metrics_for(*tasks)]
    if name is not None and name not in offered:
        raise InputError(f"There is no metric “{name}” here. Choose from: {', '.join(offered)}.")
