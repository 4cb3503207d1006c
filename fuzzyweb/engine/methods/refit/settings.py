"""What a refit may change, and what is locked."""

from typing import NamedTuple, Self

from pydantic import Field, field_validator

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.methods.method import Settings
from fuzzyweb.engine.model.record import TermPlace
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.variables.scale import Scale

MOST_NEW_RULES = 50


class RefitSettings(Settings):
    tune_weights: bool = Field(
        True, description="Refit what each unlocked rule concludes: its amount, formula or weight."
    )
    tune_terms: bool = Field(True, description="Move the corners of the unlocked terms.")
    add_rules: int | None = Field(
        None,
        ge=0,
        le=MOST_NEW_RULES,
        description="The most rules to add for what is still unexplained. If it is empty, only a "
        "model with no rules gets any.",
    )
    lock_rules: tuple[int, ...] | None = Field(
        None,
        description="The rules, counted from 1, that stay as they are, with their terms. By default"
        " those that the model has locked already.",
    )
    lock_terms: tuple[str, ...] | None = Field(
        None,
        description="The terms that stay: “level is high”, or “level” for all of its terms. By"
        " default those that the model has locked already. Own terms always stay.",
    )
    keep_directions: bool = Field(True, description="Follow the directions that the model has.")
    keep_limits: bool = Field(True, description="Keep the answers within the output’s range.")

    @field_validator("lock_rules", "lock_terms", mode="before")
    @classmethod
    def _none_is_empty(cls, value: object) -> object:
        """The command line has no way to write an empty list."""
        return () if value == "none" else value

    def most_new_rules(self, model: RuleBase) -> int:
        if self.add_rules is None:
            return 0 if model.rules else MOST_NEW_RULES
        return self.add_rules

    def locked_rules(self, model: RuleBase) -> tuple[int, ...]:
        """Their positions, from 0. A rule that the model lacks raises `InputError`."""
        if self.lock_rules is None:
            return model.record.locked_rules
        for number in self.lock_rules:
            if not 0 < number <= len(model.rules):
                raise InputError(f"The model has no rule {number} to lock. Rules count from 1.")
        return tuple(sorted({number - 1 for number in self.lock_rules}))

    def locked_terms(self, model: RuleBase) -> tuple[TermPlace, ...]:
        """Their places. A name that the model lacks raises `InputError`."""
        if self.lock_terms is None:
            return model.record.locked_terms
        by_name: dict[str, list[TermPlace]] = {each.name: [] for each in model.inputs}
        for index, (name, scale) in scales_of(model).items():
            for at, term in enumerate(scale.term_names):
                for key in (name, lock_name(name, term)):
                    by_name.setdefault(key, []).append((index, at))
        for name in self.lock_terms:
            if name not in by_name:
                raise InputError(
                    f"The model has no term “{name}” to lock. Name an input, or one of its terms"
                    f" as in “{next(reversed(by_name))}”."
                )
        return tuple(dict.fromkeys(place for name in self.lock_terms for place in by_name[name]))


class Locks(NamedTuple):
    """All that a refit must leave as it is."""

    rules: frozenset[int]  # positions, from 0
    terms: frozenset[TermPlace]
    directed: frozenset[str] = frozenset()  # inputs whose rules keep their signs

    @classmethod
    def of(cls, model: RuleBase, settings: RefitSettings) -> Self:
        """Find what the settings name. A name that the model lacks raises `InputError`."""
        rules = set(settings.locked_rules(model))
        terms = {place for at in rules for place in terms_of_rule(model, at)}
        terms.update(settings.locked_terms(model), own_term_places(model))
        if not settings.tune_weights:
            rules = set(range(len(model.rules)))
        return cls(frozenset(rules), frozenset(terms))


def own_term_places(model: RuleBase) -> list[TermPlace]:
    """The model's terms that bear the name of one of their input's own terms."""
    return [
        (index, variable.term_names.index(term.name))
        for index, variable in enumerate(model.inputs)
        for term in model.record.own_terms.get(variable.name, ())
        if variable.scale and term.name in variable.term_names
    ]


def lock_name(variable: str, term: str) -> str:
    return f"{variable} is {term}"


def scales_of(model: RuleBase) -> dict[int | None, tuple[str, Scale]]:
    """The name and terms of each number input, by its position, and of the output under None."""
    scales: dict[int | None, tuple[str, Scale]] = {
        at: (each.name, each.scale) for at, each in enumerate(model.inputs) if each.scale
    }
    return scales | ({None: (model.target, model.output)} if model.output else {})


def terms_of_rule(model: RuleBase, position: int) -> set[TermPlace]:
    """The terms that give a rule its meaning. Of a run of terms, those are its two ends."""
    rule, places = model.rules[position], set[TermPlace]()
    for each in rule.antecedent.conditions:
        places.update((each.input, at) for at in each.terms[:1] + each.terms[-1:])
    if model.output and rule.consequent.choice is not None:
        places.add((None, rule.consequent.choice))
    return places
