"""What a model was told, in sentences."""

from typing import NamedTuple

from fuzzyweb.engine import RuleBase
from fuzzyweb.engine.methods.refit.settings import lock_name, own_term_places, scales_of
from fuzzyweb.engine.model.directions import direction_words, rules_against
from fuzzyweb.engine.model.record import TermPlace
from fuzzyweb.engine.model.words import listed, number


class Fact(NamedTuple):
    title: str
    sentence: str
    warning: str = ""


def told(model: RuleBase) -> list[Fact]:
    record, facts = model.record, []
    against = rules_against(model, record.directions)
    for name, direction in record.directions.items():
        warning = ""
        if name in against:
            warning = f"Rule {against[name] + 1} can go against this, so a refit would drop it."
        facts.append(Fact("Direction", f"{direction_words(model, name, direction)}.", warning))
    if record.locked_rules:
        numbers = listed([str(position + 1) for position in record.locked_rules])
        rules, whose = ("Rules", "their") if len(record.locked_rules) > 1 else ("Rule", "its")
        sentence = f"{rules} {numbers}, with {whose} terms."
        facts.append(Fact("Locked rules", sentence))
    for title, places in (
        ("Locked terms", record.locked_terms),
        ("Own terms", own_term_places(model)),
    ):
        if places:
            facts.append(Fact(title, f"{listed([f'“{term_name(model, at)}”' for at in places])}."))
    if record.limits:
        low, high = map(number, record.limits)
        facts.append(Fact("Range", f"{model.target} stays from {low} to {high}."))
    return facts


def term_name(model: RuleBase, place: TermPlace) -> str:
    name, scale = scales_of(model)[place[0]]
    return lock_name(name, scale.term_names[place[1]])
