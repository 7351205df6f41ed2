"""Why a row got its labels: the conditions that decided each rule, and their points."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from perceptron_net.datasets.schema import Label
from perceptron_net.drawing.explanation.reading import mentioned
from perceptron_net.drawing.explanation.rules import Answer, Condition, Rule, Term
from perceptron_net.numeric.exact import Number, simplest

Facts = Mapping[str, Any]
"""Each subject's value: a number, a set of the categories or bits that it is, or a rule's truth."""

_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    ">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt,
    "is": operator.contains, "is not": lambda values, value: value not in values,
    "holds": lambda truth, _: truth, "fails": lambda truth, _: not truth,
}  # fmt: skip


@dataclass(frozen=True)
class Reason:
    """One rule on one row. `holds` is None for a plain total.

    Where any one term would do, `because` has conditions that are true and suffice for the outcome.
    Otherwise `terms` has those that gave points, with the points that each gave, to a `total`.
    """

    rule: str
    holds: bool | None
    because: tuple[Condition, ...] = ()
    terms: tuple[Term, ...] = ()
    total: Number | None = None


@dataclass(frozen=True)
class RowReasons:
    row: int
    labels: dict[str, Label]
    reasons: list[Reason]


def reasons_for(rules: Sequence[Rule], answers: Sequence[Answer], inputs: Facts) -> list[Reason]:
    """Those of the answers, and then those of the numbered rules that they rest on."""
    facts, inner = dict(inputs), []
    for rule in rules:
        inner.append(reason := _reason(rule, facts))
        facts[rule.name] = reason.total if reason.holds is None else reason.holds
    reasons = []
    for answer in answers:
        for rule in answer.rules:
            reasons.append(_reason(rule, facts))
            if reasons[-1].holds:
                break
    needed = {name for reason in reasons for name in _subjects(reason)}
    for reason in reversed(inner):
        if reason.rule in needed:
            reasons.append(reason)
            needed.update(_subjects(reason))
    return reasons


def _subjects(reason: Reason) -> list[str]:
    return [*(c.subject for c in reason.because), *mentioned(Rule("", reason.terms))]


def _reason(rule: Rule, facts: Facts) -> Reason:
    def holds(condition: Condition) -> bool:
        return _TESTS[condition.relation](facts[condition.subject], condition.value)

    met = [term for term in rule.terms if all(map(holds, term.when))]
    if rule.needs_any and met:
        return Reason(rule.name, True, min((term.when for term in met), key=len))
    if rule.needs_any:
        failed: list[Condition] = []
        for term in rule.terms:  # One failure in each term is enough, and terms may share it.
            if not any(condition in failed for condition in term.when):
                failed.append(next(c for c in term.when if not holds(c)))
        return Reason(rule.name, False, tuple(~condition for condition in failed))
    terms = tuple(
        term
        if term.times is None
        else Term(simplest(term.points * facts[term.times]), (), term.times)
        for term in met
    )
    total = simplest(sum(term.points for term in terms))
    outcome = None if rule.relation is None else _TESTS[rule.relation](total, rule.threshold)
    return Reason(rule.name, outcome, (), terms, total)
