"""Making individuals, and reading the best one out as a rule base."""

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.methods.grammar import trees as symbols
from fuzzyweb.engine.methods.grammar.settings import GrammarSettings
from fuzzyweb.engine.methods.grammar.simplifying import simplified
from fuzzyweb.engine.methods.grammar.trees import ROOT, Grammar, parts_of, randomise
from fuzzyweb.engine.methods.method import Chart, Learned
from fuzzyweb.engine.model.consequents import ClassLabel
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Antecedent, Condition, Join, Rule
from fuzzyweb.engine.model.terms.partitions import triangles
from fuzzyweb.engine.search.rng import Stream

SNAPSHOTS = 100
WORK = 200_000_000  # rows x conditions between snapshots, at most


def random_individuals(
    stream: Stream, grammar: Grammar, examples: Examples, settings: GrammarSettings, count: int
) -> tuple[Ints, Floats]:
    """Individuals x classes x nodes, and individuals x inputs x peaks."""
    trees = np.empty((count, len(examples.classes), 2 ** (settings.max_depth + 1)), np.int64)
    chains = np.empty((count, len(examples.features), settings.labels))
    for individual in zip(trees, chains, strict=True):
        randomise(stream, grammar, *individual)
    return trees, chains


def batch_size(examples: Examples, settings: GrammarSettings) -> int:
    """How many evaluations to make between two snapshots."""
    work = (examples.n_rows + 200) * len(examples.classes) * 2**settings.max_depth
    return max(1, min(settings.evaluations // SNAPSHOTS, WORK // work))


def rule_base_of(examples: Examples, trees: Ints, chain: Floats) -> RuleBase:
    """The rules as the trees have them, before any simplifying."""
    numbers = {
        at: number.with_partition(triangles(number.unscaled(chain[at]).tolist()))
        for at, number in examples.numbers.items()
    }
    inputs = examples.inputs_with(numbers)

    def antecedent(tree: list[int], node: int) -> Antecedent:
        if tree[node] in (symbols.AND, symbols.OR):
            parts = antecedent(tree, 2 * node), antecedent(tree, 2 * node + 1)
            return Join("and" if tree[node] == symbols.AND else "or", parts)
        variable, phrase, term = parts_of(tree[node])
        every = range(len(inputs[variable].term_names))
        terms_of_phrase = {
            symbols.AT_MOST: every[: term + 1],
            symbols.AT_LEAST: every[term:],
            symbols.IS_NOT_CATEGORY: [other for other in every if other != term],
        }
        return Condition(variable, tuple(terms_of_phrase.get(phrase, [term])))

    rules = [
        Rule(antecedent(tree, ROOT), ClassLabel(rule)) for rule, tree in enumerate(trees.tolist())
    ]
    return examples.rule_base(inputs, rules, "single_winner")


def learned(examples: Examples, trees: Ints, chain: Floats, chart: Chart) -> Learned:
    """The result of a search that ended with this individual."""
    raw = rule_base_of(examples, trees, chain)
    model = simplified(raw)
    facts = {
        "Conditions before simplifying": raw.n_conditions,
        "Conditions": model.n_conditions,
        "Inputs left unused": len(model.inputs) - len(model.used_inputs),
    }
    return Learned(model, [chart], facts)
