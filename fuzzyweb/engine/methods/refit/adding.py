"""New rules for what a model leaves unexplained. They come after the rules that it has."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.methods.compact.inputs.sample import Sample, most_rows
from fuzzyweb.engine.methods.compact.publishing import publish
from fuzzyweb.engine.methods.compact.search.searches import search_of
from fuzzyweb.engine.methods.compact.search.settling import settled
from fuzzyweb.engine.methods.compact.settings import Ceiling, Size
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.methods.glm.losses import Loss, PoissonLoss, SquaredLoss
from fuzzyweb.engine.methods.glm.soundness import FEWEST_CASES
from fuzzyweb.engine.methods.refit.response import Response
from fuzzyweb.engine.methods.refit.rows import RefitRows
from fuzzyweb.engine.methods.refit.settings import Locks
from fuzzyweb.engine.methods.refit.tuning import Progress, Stage, tuned
from fuzzyweb.engine.model.centring import uncentred
from fuzzyweb.engine.model.consequents import ClassLabel, consequent_of
from fuzzyweb.engine.model.inference.norms import NORMS
from fuzzyweb.engine.model.reasoning.additive import Vote
from fuzzyweb.engine.model.reasoning.product import Product
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Antecedent, Condition, IsMissing, Join, Not, Rule, all_of
from fuzzyweb.engine.model.terms.shapes import Triangle
from fuzzyweb.engine.tables import sampling

MOST_CONDITIONS, BEAM, MOST_TERMS, PATIENCE = 3, 10, 200, 4
NO_AND_YES = {"no": Triangle("", None, 0, 1), "yes": Triangle("", 0, 1, None)}


def with_additive_rules(model: RuleBase, examples: Examples, most: int) -> Stage:
    """Add the rules that `compact` finds when it starts from the model's own totals."""
    sample = Sample(examples, sampling.sample(examples.table, most_rows(examples)))
    loss = _loss_on_top(model, sample)
    search = search_of(sample, loss, Ceiling(Size(most, 3 * most), is_asked_for=False))
    for _ in search.find():
        yield Progress(model, 1)
    found = uncentred(publish(sample, loss, settled(sample, loss, search.plan)[0]))
    found = found.with_record(own_terms=dict(examples.knowledge.terms))
    inputs, rules = list(model.inputs), list(model.rules)
    for rule in found.rules:
        trial = list(inputs)
        if antecedent := _carried(rule.antecedent, found, trial):
            inputs, consequent = trial, rule.consequent
            if found.classes:
                consequent = ClassLabel(model.classes.index(consequent.words(found)))
            rules.append(Rule(antecedent, consequent, rule.weight))
    if len(rules) == len(model.rules):
        return model
    has_joins = any(len(rule.antecedent.conditions) > 1 for rule in model.rules)
    conjunction = model.conjunction if has_joins else found.conjunction
    return replace(model, inputs=tuple(inputs), rules=tuple(rules), conjunction=conjunction)


def _loss_on_top(model: RuleBase, sample: Sample) -> Loss:
    """A loss in which each row's sum begins with what the model's rules give it."""
    examples, chunks = sample.examples, model.aggregator.totals(model.read(sample.table))
    totals = np.hstack([each.bins for _, each in chunks]).T
    totals -= sample.shares @ totals
    if not isinstance(model.reasoning, Vote):
        loss = sample.loss(PoissonLoss if isinstance(model.reasoning, Product) else SquaredLoss)
        return loss.with_offsets(totals[:, 0] / (loss.unit if type(loss) is SquaredLoss else 1))
    totals = totals[:, [model.classes.index(label) for label in examples.classes]]
    if len(examples.classes) == 2:
        totals = totals[:, examples.positive] - totals[:, 1 - examples.positive]
    return sample.loss().with_offsets(totals)


def _carried(condition: Antecedent, source: RuleBase, inputs: list[Any]) -> Antecedent | None:
    """Say an antecedent of `source` about these inputs, which get the inputs and terms it needs."""
    if isinstance(condition, Not):
        return Not(part) if (part := _carried(condition.part, source, inputs)) else None
    if isinstance(condition, Join):
        parts: Any = [_carried(each, source, inputs) for each in condition.parts]
        return all_of(parts) if all(parts) else None
    theirs: Any = source.inputs[condition.input]
    names = [each.name for each in inputs]
    has_own_terms = theirs.name in source.record.own_terms
    if theirs.name not in names:
        inputs.append(replace(theirs, terms=()) if theirs.scale and not has_own_terms else theirs)
    index = [*names, theirs.name].index(theirs.name)
    ours = inputs[index]
    if not condition.terms:
        return IsMissing(index)
    labels = [theirs.term_names[at] for at in condition.terms]
    if ours.labels:
        terms = tuple(at for at, name in enumerate(ours.term_names) if name in labels)
        return Condition(index, terms) if terms else None
    if has_own_terms:
        lacking = tuple(term for term in theirs.terms if term.name not in ours.term_names)
        ours = inputs[index] = replace(ours, terms=ours.terms + lacking)
        run = tuple(map(ours.term_names.index, labels))
        return Condition(index, run) if run == tuple(range(run[0], run[-1] + 1)) else None
    term = theirs.terms[condition.terms[0]] if theirs.scale else NO_AND_YES.get(labels[0])
    if not term:
        return None
    outlines = [each.outline for each in ours.terms]
    if term.outline not in outlines:
        # Beside a person's own words, a second "high" would confuse.
        is_named = any(each.name for each in ours.terms)
        term = replace(term, name="") if is_named else term
        inputs[index] = replace(ours, terms=(*ours.terms, term))
    return Condition(index, ([*outlines, term.outline].index(term.outline),))


def with_competing_rules(model: RuleBase, rows: RefitRows, locks: Locks, most: int) -> Stage:
    """Add rules in the model's own terms, one at a time, and keep those worth their conditions.

    A rule may pay only once it has a rival, so the search goes a few rules past the best.
    """

    def cost(candidate: RuleBase) -> float:
        size = len(candidate.rules) + candidate.n_conditions
        return Response(candidate, rows).misfit.loss + size * math.log(rows.loss.size) / 2

    best, n_given = model, len(model.rules)
    while len(model.rules) < min(n_given + most, len(best.rules) + PATIENCE):
        trials = []
        for rule in _candidates(Response(model, rows)):
            trials.append((cost(replace(model, rules=(*model.rules, rule))), rule))
            yield Progress(best, 1)
        if not trials:
            break
        larger = replace(model, rules=(*model.rules, min(trials, key=lambda pair: pair[0])[1]))
        model = yield from tuned(larger, rows, locks, with_terms=False)
        best = min(best, model, key=cost)
    return best


def _candidates(now: Response) -> Iterator[Rule]:
    """A beam search for the antecedents whose rows err most in one direction."""
    model, targets, weights = now.model, now.rows.points, now.rows.weights.values
    residuals = (now.rows.loss.targets - now.misfit.answers) * now.rows.loss.unit
    combine, taken = NORMS[model.conjunction].combine, {r.antecedent.key for r in model.rules}

    def promise(degrees: Floats) -> float:
        return (degrees @ now.misfit.residuals) ** 2 / (degrees**2 @ weights)

    singles = {
        Condition(index, (at,)): degrees
        for index, variable in enumerate(model.inputs)
        if not np.isnan(cells := now.rows.columns[index]).all()
        for at, degrees in enumerate(variable.term_degrees(cells))
        if degrees.sum() >= FEWEST_CASES
    }
    conditions = sorted(singles, key=lambda each: -promise(singles[each]))[:MOST_TERMS]
    beam: dict[tuple[Condition, ...], Floats] = {(): np.ones(len(residuals))}
    for _ in range(MOST_CONDITIONS):
        promises = {}
        for parent, degrees in beam.items():
            for each in (c for c in conditions if all(c.input != p.input for p in parent)):
                if (joint := combine(degrees, singles[each])).sum() >= FEWEST_CASES:
                    promises[parent, each] = promise(joint)
        grown = {}
        for parent, each in sorted(promises, key=lambda pair: -promises[pair])[: 2 * BEAM]:
            joined = tuple(sorted((*parent, each), key=lambda c: c.input))
            grown[joined] = combine(beam[parent], singles[each])
        beam = dict(list(grown.items())[:BEAM])
        for joined, degrees in beam.items():
            if all_of(joined).key not in taken:
                # Where other rules hold too, a new one must overshoot to pull the answer there.
                mean, error = np.average([targets, residuals], axis=1, weights=degrees * weights)
                for answer in {_answer_near(model, mean + pull * error) for pull in (0, 1, 3)}:
                    yield Rule(all_of(joined), consequent_of(model, answer))


def _answer_near(model: RuleBase, point: float) -> float:
    if model.output:
        return int(np.abs(np.array(model.output.centres_of_gravity) - point).argmin())
    return float(point)
