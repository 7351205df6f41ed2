"""Rules, answers and reasons as lines of text."""

from collections.abc import Iterable, Iterator, Sequence

from perceptron_net.datasets.schema import spelt
from perceptron_net.drawing.explanation.reasons import RowReasons
from perceptron_net.drawing.explanation.rules import Answer, Condition, Rule, Term
from perceptron_net.numeric.exact import Number, format_number

_BOUNDS = {">=": "at least", ">": "more than"}


def answer_lines(answer: Answer) -> Iterator[str]:
    if answer.otherwise is None:
        yield f"{answer.column} is the label with the most points, or the first of those that tie."
        for rule in answer.rules:
            yield from _card(f"{rule.name} gets", rule.terms)
        return
    for position, rule in enumerate(answer.rules):
        yield from _test_lines(f"{'Otherwise, ' if position else ''}{rule.name}", rule)
    yield f"Otherwise, {answer.column} is {spelt(answer.otherwise)}."


def rule_lines(rule: Rule) -> Iterator[str]:
    if rule.relation is None:
        return _card(f"{rule.name} is the sum of", rule.terms)
    return _test_lines(f"{rule.name} holds", rule)


def row_lines(row: RowReasons) -> Iterator[str]:
    yield f"Row {row.row}: " + ", ".join(
        f"{n} is {spelt(label)}" for n, label in row.labels.items()
    )
    for reason in row.reasons:
        outcome = {True: ": yes", False: ": no", None: ""}[reason.holds]
        if reason.total is None:
            since = f", since {_all(reason.because)}" if reason.because else ", on every row"
            yield f"  {reason.rule}{outcome}{since}"
        else:
            heading = f"{reason.rule}{outcome}, with a total of {format_number(reason.total)}"
            yield f"  {heading}"
            yield from (f"  {line}" for line in _points(reason.terms, "from"))


def _test_lines(subject: str, rule: Rule) -> Iterator[str]:
    if not rule.needs_any:
        assert rule.relation and rule.threshold is not None
        bound = f"{_BOUNDS[rule.relation]} {format_number(rule.threshold)}"
        yield from _card(f"{subject} if these points come to {bound}", rule.terms)
    elif not rule.terms or not rule.terms[0].when:
        yield f"{subject} on {'every' if rule.terms else 'no'} row."
    elif len(rule.terms) == 1:
        yield f"{subject} if {_all(rule.terms[0].when)}."
    else:
        yield f"{subject} if any of these is true:"
        yield from (f"  {_all(term.when)}" for term in rule.terms)


def _card(heading: str, terms: Sequence[Term]) -> Iterator[str]:
    yield f"{heading}:" if terms else f"{heading} 0."
    yield from _points(terms, "times")


def _points(terms: Sequence[Term], of_number: str) -> Iterator[str]:
    points = [_signed(term.points) for term in terms]
    width = max(map(len, points), default=0)
    for text, term in zip(points, terms, strict=True):
        source = f"if {_all(term.when)}" if term.when else "always"
        yield f"  {text:>{width}}  {source if term.times is None else f'{of_number} {term.times}'}"


def _signed(number: Number) -> str:
    return "+" * (number > 0) + format_number(number)


def _all(conditions: Iterable[Condition]) -> str:
    return " and ".join(
        f"{c.subject} {c.relation}" + ("" if c.value is None else f" {spelt(c.value) or 'empty'}")
        for c in conditions
    )
