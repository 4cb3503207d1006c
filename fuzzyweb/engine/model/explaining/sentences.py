"""A whole model as lines of text."""

from collections import defaultdict

from fuzzyweb.engine.model.explaining.grouping import grouping
from fuzzyweb.engine.model.inference.system import InferenceSystem
from fuzzyweb.engine.model.words import listed, number

MOST_LABELS = 8  # in a list of categories that is printed or shown
MOST_REPEATS = 3  # of an average condition; above it, the numbers are given once, after the rules


def sentences(model: InferenceSystem, most_labels: int | None = None) -> list[str]:
    """Its start if it has one, its rules, what happens otherwise, and what its terms mean."""
    inline = shows_numbers_inline(model)
    return _framed(model, [model.sentence(rule, inline, most_labels) for rule in model.rules])


def reading(model: InferenceSystem, most_labels: int | None = None) -> list[str]:
    """As `sentences`. Rules that add up go input by input, and so are given their numbers."""
    if not (groups := grouping(model)):
        return sentences(model, most_labels)
    by_input, exceptions = groups
    sections = [(f"The effect of {model.inputs[at].name}", rules) for at, rules in by_input.items()]
    inline, lines = shows_numbers_inline(model), []
    for title, rules in (*sections, ("Exceptions", exceptions)):
        lines += [title] if rules else []
        lines += (
            f"{at + 1:>4}. {model.sentence(model.rules[at], inline, most_labels)}" for at in rules
        )
    return _framed(model, lines)


def _framed(model: InferenceSystem, rules: list[str]) -> list[str]:
    return [*opening(model), *rules, *closing(model)]


def closing(model: InferenceSystem) -> list[str]:
    """The lines after the rules: the default, the limits, the decision and the terms' meanings."""
    inline, wording = shows_numbers_inline(model), model.wording
    return [
        *([f"OTHERWISE {model.target} is {wording.otherwise}"] if wording.otherwise else ()),
        *([f"{model.target} is NEVER {wording.limits}"] if wording.limits else ()),
        *exposure_sentences(model),
        *decision_sentences(model),
        *(() if inline else _input_legend(model)),
        *_output_legend(model),
    ]


def opening(model: InferenceSystem) -> list[str]:
    """The line on the start, if the model has one."""
    return [f"START with {start}"] if (start := model.wording.start) else []


def shows_numbers_inline(model: InferenceSystem) -> bool:
    """Rules on a grid repeat the same few terms, whose numbers would drown the words."""
    return model.n_conditions <= MOST_REPEATS * len(model.distinct_conditions)


def exposure_sentences(model: InferenceSystem) -> list[str]:
    """The line on the exposure, if the model has one."""
    return [f"MULTIPLY this rate by {model.exposure.name}"] if model.exposure else []


def decision_sentences(model: InferenceSystem) -> list[str]:
    """The line on the threshold or the class weights, if the model has either."""
    return [f"ANSWER {decision}"] if (decision := decision_words(model)) else []


def decision_words(model: InferenceSystem) -> str:
    """Which class is the answer, if it is not simply the likeliest."""
    chance = model.wording.chance_title
    if model.threshold is not None:
        share = f"{number(100 * model.threshold)}%"
        return f"{model.positive_class} where its {chance} is above {share}"
    if model.class_weights:
        pairs = zip(model.class_weights, model.classes, strict=True)
        weights = listed([f"{number(weight, 3)} for {label}" for weight, label in pairs])
        return f"the class with the largest {chance} times its weight: {weights}"
    return ""


def _input_legend(model: InferenceSystem) -> list[str]:
    meanings = defaultdict(list)
    for condition in sorted(model.distinct_conditions, key=lambda each: each.key):
        phrase = condition.phrase(model.inputs[condition.input])
        if phrase.is_named and phrase.numbers:
            meanings[phrase.subject].append(f"{phrase.words} ({phrase.numbers})")
    return [f"WHERE {name} is {'; '.join(terms)}" for name, terms in meanings.items()]


def _output_legend(model: InferenceSystem) -> list[str]:
    consequents = {rule.consequent for rule in model.rules}
    terms = [
        f"{each.words(model)} ({numbers})"
        for each in sorted(consequents, key=lambda each: (each.typical_answer(model), repr(each)))
        if (numbers := model.wording.consequent_numbers(each))
    ]
    return [f"WHERE {model.target} is {'; '.join(terms)}"] if terms else []
