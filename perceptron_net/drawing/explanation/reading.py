"""Reading a circuit's weights as rules.

A unit that is one condition, or a few joined by "and", is written out wherever it is read. Any
other becomes a numbered rule. Units that weigh their sources alike, as the steps of a staircase
do, are conditions on one numbered total.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain, combinations, count
from math import gcd

from perceptron_net.circuit.exact_form import ExactUnit, exact_form, integer_sum
from perceptron_net.circuit.model import FIRST_INPUT, HIGH, LOW, Circuit, Port
from perceptron_net.datasets.schema import Schema, Target, spelt
from perceptron_net.drawing.explanation.rules import Answer, Condition, Relation, Rule, Term
from perceptron_net.numeric.exact import Number, common_denominator, simplest

_MOST_JOINED = 8  # A longer "and" is easier to read under a name of its own.

Conjunction = tuple[Condition, ...]
Weights = Mapping[int, Number]


def read_rules(circuit: Circuit, schema: Schema) -> tuple[list[Rule], list[Answer]]:
    """The numbered rules, each after those that it mentions, and an answer for each target."""
    reader = _Reader(circuit, schema)
    answers = [
        reader.answer(target, [circuit.output_signals[position] for position in positions])
        for target, positions in schema.target_positions
    ]
    return _numbered(reader.inner, answers, {*reader.inputs})


def mentioned(rule: Rule) -> Iterator[str]:
    return (condition.subject for term in rule.terms for condition in term.when)


class _Reader:
    """`means[signal, bit]` has the conditions that all hold just when the signal has that bit."""

    def __init__(self, circuit: Circuit, schema: Schema) -> None:
        self.circuit = circuit
        self.inputs = [*circuit.input_names, *(port.name for port in circuit.inputs)]
        self.inputs += (item.name for item in schema.inputs)
        self.means: dict[tuple[int, bool], Conjunction] = {(HIGH, True): (), (LOW, False): ()}
        self.numbers = {
            s: port for port in circuit.inputs if _is_number(port) for s in port.signals
        }
        self.rules: dict[int, Rule] = {}  # For each unit, in terms of its sources.
        self.inner: list[Rule] = []
        # Until the rules are numbered, their names start with something that no input's does.
        self.prefix = "#" * (1 + max(map(len, self.inputs), default=0))
        self.totals: set[str] = set()
        self.constants = {LOW: False, HIGH: True}
        self._read_inputs(schema)
        units = list(enumerate(exact_form(circuit), circuit.first_unit))
        self.shapes = Counter(_shape(unit)[0] for _, unit in units)
        for signal, unit in units:
            self._read_unit(signal, unit)

    def answer(self, target: Target, signals: Sequence[int]) -> Answer:
        if len(signals) > 1 and (scores := self._scores(signals)):
            labels = tuple(target.labels[code] for code in scores)
            totals = (Rule(spelt(target.labels[code]), terms) for code, terms in scores.items())
            return Answer(target.name, labels, tuple(totals), None)
        labels = tuple(target.labels[code] for code in target.gate_codes)
        rules = (
            replace(self._rule_of(signal), name=f"{target.name} is {spelt(label)}")
            for signal, label in zip(signals, labels, strict=True)
        )
        return Answer(target.name, labels, tuple(rules), target.labels[0])

    def _rule_of(self, signal: int) -> Rule:
        if signal in self.constants:
            return _any_of([()] * self.constants[signal])
        read_again = any(signal in unit.sources for unit in self.circuit.units)
        if signal in self.rules and not read_again:
            return self.rules[signal]
        return _any_of([self.means[signal, True]])

    def _read_inputs(self, schema: Schema) -> None:
        low = -1 if self.circuit.bipolar else 0
        for signal, name in enumerate(self.circuit.input_names, FIRST_INPUT):
            self.means[signal, True] = (Condition(name, "is", 1),)
            self.means[signal, False] = (Condition(name, "is", low),)
        for item, positions in schema.input_positions:
            for position, value in zip(positions, item.marked, strict=False):
                self._define(FIRST_INPUT + position, Condition(item.name, "is", value))
            for bit, word in zip((False, True), item.words, strict=False):
                self.means[FIRST_INPUT + positions[0], bit] = (Condition(item.name, "is", word),)

    def _define(self, signal: int, condition: Condition) -> None:
        self.means[signal, True], self.means[signal, False] = (condition,), (~condition,)

    def _read_unit(self, signal: int, exact: ExactUnit) -> None:
        unit = self._without_constants(exact)
        on_bits = self.circuit.reals.isdisjoint(unit.sources)
        least = sum(weight for weight in unit.weights if weight < 0)
        most = sum(weight for weight in unit.weights if weight > 0)
        if on_bits and not least < unit.threshold <= most:
            self.constants[signal] = unit.threshold <= least
            return
        weights = dict(zip(unit.sources, unit.weights, strict=True))
        if cut := self._as_cut(weights, unit):
            self._define(signal, cut)
            return
        name, step = f"{self.prefix}{signal}", min(map(abs, unit.weights))
        needs_all = on_bits and unit.threshold > most - step
        needs_any = on_bits and unit.threshold <= least + step
        self._define(signal, Condition(name, "holds"))
        helping = [self.means[source, weight > 0] for source, weight in weights.items()]
        if needs_all:
            rule = _any_of([_joined(helping)])
        elif needs_any:
            rule = _any_of(helping)
        elif self.shapes[_shape(exact)[0]] > 1 and unit == exact:
            self._define(signal, self._step_of_total(unit))
            return
        else:
            rule = self._score(signal, unit)
        self.rules[signal] = rule
        self.inner.append(replace(rule, name=name))
        hindering = [self.means[source, weight < 0] for source, weight in weights.items()]
        for bit, applies, parts in ((True, needs_all, helping), (False, needs_any, hindering)):
            if applies and len(joined := _joined(parts)) <= _MOST_JOINED:
                self.means[signal, bit] = joined

    def _without_constants(self, unit: ExactUnit) -> ExactUnit:
        wires = list(zip(unit.sources, unit.weights, strict=True))
        given = sum(weight for source, weight in wires if self.constants.get(source))
        kept = {source: weight for source, weight in wires if source not in self.constants}
        return ExactUnit(tuple(kept), tuple(kept.values()), unit.threshold - given, unit.strict)

    def _as_cut(self, weights: Weights, unit: ExactUnit) -> Condition | None:
        """The unit as a condition on one number, if that is all that it reads."""
        numbers, others = self._parted(weights)
        if others or len(numbers) != 1:
            return None
        ((port, weight),) = numbers.items()
        level = Fraction(unit.threshold, weight)
        if not port.real:
            level = Fraction(-(-level // 1) if weight > 0 else level // 1)
        return Condition(port.name, _relation(unit.strict, weight > 0), simplest(level))

    def _step_of_total(self, unit: ExactUnit) -> Condition:
        shape, factor = _shape(unit)
        name = f"{self.prefix}{shape}"
        if name not in self.totals:
            self.totals.add(name)
            self.inner.append(Rule(name, self._terms(dict(shape))))
        level = simplest(Fraction(unit.threshold, factor))
        return Condition(name, _relation(unit.strict, factor > 0), level)

    def _score(self, signal: int, unit: ExactUnit) -> Rule:
        """In whole numbers if the weights are whole, and otherwise as they are written."""
        written = self.circuit.units[signal - self.circuit.first_unit]
        if common_denominator(written.weights) == 1 and self.circuit.reals.isdisjoint(unit.sources):
            weights = dict(zip(unit.sources, unit.weights, strict=True))
            return Rule("", self._terms(weights), ">=", unit.threshold)
        linear = self._linear(signal)
        threshold = -linear.pop(HIGH, 0)
        return Rule("", self._terms(linear), ">=" if written.tie_high else ">", threshold)

    def _linear(self, signal: int) -> dict[int, Number]:
        """A unit's sum as written, but on bits of 0 and 1. The bias is the weight of `HIGH`."""
        unit = self.circuit.units[signal - self.circuit.first_unit]
        weights, bias = integer_sum(unit, self.circuit.reals)
        bias += sum(weight for source, weight in weights.items() if self.constants.get(source))
        kept = {s: weight for s, weight in weights.items() if s not in self.constants} | {
            HIGH: bias
        }
        scale = common_denominator([*unit.weights, unit.bias])
        return {source: simplest(Fraction(w, scale)) for source, w in kept.items() if w}

    def _parted(self, weights: Weights) -> tuple[dict[Port, Number], dict[int, Number]]:
        """The weights of numbers, and of other signals. A bus may be weighed as its number."""
        numbers, others = {}, dict(weights)
        for port in dict.fromkeys(self.numbers[s] for s in weights if s in self.numbers):
            each = weights.get(port.signals[0], 0)
            if all(weights.get(s) == each * (1 << place) for place, s in enumerate(port.signals)):
                numbers[port] = each
                others = {s: weight for s, weight in others.items() if s not in port.signals}
        return numbers, others

    def _terms(self, weights: Weights) -> tuple[Term, ...]:
        numbers, others = self._parted({s: weight for s, weight in weights.items() if weight})
        return (
            *(Term(weight, times=port.name) for port, weight in numbers.items()),
            *(Term(weight, self.means[source, True]) for source, weight in others.items()),
        )

    def _scores(self, signals: Sequence[int]) -> dict[int, tuple[Term, ...]] | None:
        """Each class's terms, if these outputs pick the first of the largest of some totals."""
        first_unit, exact = self.circuit.first_unit, exact_form(self.circuit)
        rivals = {code: s for code, s in enumerate(signals) if self.constants.get(s) is not False}
        if len(rivals) < 2 or min(rivals.values()) < first_unit:
            return None
        # Each must be an AND of its comparisons: high against later classes, and low for earlier.
        votes: dict[int, dict[int, int]] = {}
        for place, (code, signal) in enumerate(rivals.items()):
            unit = exact[signal - first_unit]
            later = len(rivals) - 1 - place
            if sorted(unit.weights) != [-1] * place + [1] * later or unit.threshold != later:
                return None
            votes[code] = dict(zip(unit.sources, unit.weights, strict=True))
        leader = min(rivals)
        totals: dict[int, dict[int, Number]] = {leader: {}}
        for a, b in combinations(rivals, 2):
            shared = [s for s, vote in votes[a].items() if (vote, votes[b].get(s)) == (1, -1)]
            if len(shared) != 1 or shared[0] < first_unit:
                return None
            del votes[a][shared[0]], votes[b][shared[0]]
            if not self.circuit.units[shared[0] - first_unit].tie_high:
                return None
            rest = _difference(totals[a], self._linear(shared[0]))
            if totals.setdefault(b, rest) != rest:
                return None
        # Only differences matter, so take from every class what most of them share.
        sources = sorted(set().union(*totals.values()), key=lambda s: (s == HIGH, s))
        usual = {
            s: Counter(t.get(s, 0) for t in totals.values()).most_common(1)[0][0] for s in sources
        }
        return {
            code: self._terms({s: simplest(total.get(s, 0) - usual[s]) for s in sources})
            for code, total in totals.items()
        }


def _is_number(port: Port) -> bool:
    return port.real or port.width > 1


def _any_of(conjunctions: Sequence[Conjunction]) -> Rule:
    return Rule("", tuple(Term(1, when) for when in conjunctions), ">=", 1)


def _joined(parts: Sequence[Conjunction]) -> Conjunction:
    return tuple(dict.fromkeys(chain.from_iterable(parts)))


def _relation(strict: bool, rising: bool) -> Relation:
    return (">" if strict else ">=") if rising else ("<" if strict else "<=")


def _difference(a: Weights, b: Weights) -> dict[int, Number]:
    return {s: weight for s in {*a, *b} if (weight := a.get(s, 0) - b.get(s, 0))}


def _shape(unit: ExactUnit) -> tuple[tuple[tuple[int, int], ...], int]:
    """The unit's wires, less a factor that is also given: the same for any multiple of its sum."""
    wires = sorted(zip(unit.sources, unit.weights, strict=True))
    factor = gcd(*unit.weights) * (1 if wires and wires[0][1] > 0 else -1)
    return tuple((source, weight // factor) for source, weight in wires), factor


def _numbered(
    inner: Sequence[Rule], answers: Sequence[Answer], taken: set[str]
) -> tuple[list[Rule], list[Answer]]:
    """Only the rules that the answers need, as `rule 1`, `total 2`..."""
    needed = {name for answer in answers for rule in answer.rules for name in mentioned(rule)}
    for rule in reversed(inner):
        if rule.name in needed:
            needed.update(mentioned(rule))
    kept, numbers, names = [rule for rule in inner if rule.name in needed], count(1), {}
    for rule in kept:
        offered = (f"{'rule' if rule.relation else 'total'} {number}" for number in numbers)
        names[rule.name] = next(name for name in offered if name not in taken)

    def renamed(rule: Rule) -> Rule:
        terms = (
            replace(
                t, when=tuple(replace(c, subject=names.get(c.subject, c.subject)) for c in t.when)
            )
            for t in rule.terms
        )
        return replace(rule, name=names.get(rule.name, rule.name), terms=tuple(terms))

    return [*map(renamed, kept)], [replace(a, rules=(*map(renamed, a.rules),)) for a in answers]
