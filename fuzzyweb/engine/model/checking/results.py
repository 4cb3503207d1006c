"""What a check found. It is the JSON of `fuzzyweb check` and of the API, and what is stored."""

from typing import Any, Literal, Self, TypeAlias

from pydantic import BaseModel, Field

from fuzzyweb.engine.metrics import METRICS, Metric
from fuzzyweb.engine.model.record.reference import Expectation, Outcomes

Verdict: TypeAlias = Literal["holds", "doubtful", "fails", "unknown"]
Cause: TypeAlias = Literal[
    "score", "interval", "target", "unseen", "shift", "blanks", "out_of_range", "answers", "rules"
]


class Finding(BaseModel):
    """A change that is large enough to matter, and too large to be chance."""

    subject: str
    cause: Cause
    clause: str = Field(description="A few words, for the headline.")
    sentence: str = Field(description="With the figures. It quotes no cell.")

    @classmethod
    def of(cls, subject: str, cause: Cause, clause: str, details: str) -> Self:
        """`details` continue the clause to the end of the sentence."""
        sentence = clause[0].upper() + clause[1:] + details
        return cls(subject=subject, cause=cause, clause=clause, sentence=sentence)


class Bin(BaseModel):
    label: str
    before: float = Field(description="Its share of the training rows.")
    now: float


class Shift(BaseModel):
    """One column in the training rows and in the new ones."""

    name: str
    psi: float | None = Field(
        default=None, description="The population stability index, without blanks."
    )
    has_shifted: bool = False
    bins: list[Bin] = []


class InputShift(Shift):
    blanks: int
    unseen: int
    out_of_range: int
    new_categories: list[str] = Field([], description="The commonest of the unseen ones.")


class RowShare(BaseModel):
    """Of the rows, each counted by its degree."""

    before: float | None
    now: float
    has_moved: bool = False


class RuleShare(RowShare):
    rule: int = Field(description="Its number, from 1.")


class CheckedScore(BaseModel):
    """On the new rows that have a target."""

    metric_name: str
    value: float | None
    n_rows: int
    guess: float | None = Field(description="What ignoring the inputs gets on these rows.")
    expected: Expectation | None
    is_judged: bool = Field(description="Whether the rows and the expected score allow a verdict.")
    worst: float | None = Field(None, description="The true score is worse in 5% of checks.")
    best: float | None = Field(None, description="The true score is better in 0.5% of checks.")
    harmful: float | None = Field(None, description="A score worse than this is a harmful fall.")
    interval_coverage: float | None = Field(None, description="Of the 90% interval.")
    outcomes: Outcomes | None = Field(None, description="For the positive class of two.")
    expected_outcomes: Outcomes | None = None

    @property
    def metric(self) -> Metric:
        return METRICS[self.metric_name]

    @property
    def beats_guessing(self) -> bool:
        if self.value is None or self.guess is None:
            return True
        return self.metric.sign * (self.value - self.guess) > 0

    @property
    def value_text(self) -> str:
        return self._text(self.value)

    @property
    def guess_text(self) -> str:
        return self._text(self.guess)

    @property
    def expected_text(self) -> str:
        return self._text(self.expected.score if self.expected else None)

    @property
    def range_text(self) -> str:
        """Where the true score lies, or nothing if that is not known."""
        if self.best is None:
            return ""
        if self.worst is None:
            return f"{self._text(self.best)} or worse"
        return " to ".join(map(self._text, sorted([self.worst, self.best])))

    @property
    def harmful_text(self) -> str:
        """The scores that would be a harmful fall, or nothing if none was expected."""
        side = "above" if self.metric.is_error else "below"
        return "" if self.harmful is None else f"{side} {self._text(self.harmful)}"

    def _text(self, score: float | None) -> str:
        return self.metric.format(float("nan") if score is None else score)


class CheckResult(BaseModel):
    headline: str
    verdict: Verdict
    n_rows: int
    findings: list[Finding]
    limits: list[str] = Field(description="What could not be compared, and why.")
    score: CheckedScore | None
    inputs: list[InputShift] = Field(description="Those that the rules read, changed ones first.")
    target: Shift | None
    answers: Shift | None
    chances: Shift | None = Field(description="Of the positive class.")
    rules: list[RuleShare] = Field(description="Of very many, those that have moved most.")
    uncovered: RowShare
    notes: list[str] = Field(description="What was skipped or assumed. They may quote cells.")

    @property
    def largest_psi(self) -> float | None:
        return max((each.psi for each in self.inputs if each.psi is not None), default=None)

    def to_frame(self) -> Any:
        """A pandas frame with a row for each input that the rules read."""
        import pandas as pd

        return pd.DataFrame([each.model_dump(exclude={"bins"}) for each in self.inputs])

    def __repr__(self) -> str:
        findings = (f"- {each.sentence}" for each in self.findings)
        return "\n".join([self.headline, *findings, *self.limits])

    __str__ = __repr__


def most_moved(rules: list[RuleShare], count: int) -> list[RuleShare]:
    """So many of the rules, in their own order."""
    by_move = sorted(rules, key=lambda each: -abs(each.now - (each.before or 0)))
    return sorted(by_move[:count], key=lambda each: each.rule)
