"""The widest margin: the shortest weights under which every row has y(w·x + b) ≥ 1.

With many classes, each row's own class must lead every rival by 1. Few of these constraints bind,
so they are taken in as they are found broken. Floats find those that bind, and exact arithmetic
then solves for them, or does the whole job where floats cannot.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from perceptron_net import limits
from perceptron_net.errors import LimitError, option
from perceptron_net.numeric.arrays import as_objects
from perceptron_net.numeric.exact import Number, common_denominator, scaled, simplest, to_number
from perceptron_net.numeric.signs import Array
from perceptron_net.progress import Progress
from perceptron_net.threshold.least_norm import LeastNorm, least_norm
from perceptron_net.training.models.decision_functions import DecisionFunction, KernelSum, Linear
from perceptron_net.training.models.kernels import Kernel, KernelRows
from perceptron_net.training.training_set import Sums, TrainingSet

MARGIN_WORK = 1 << 39  # Each step costs the cube of the number of rows that the margin rests on.
MARGIN_CELLS = 1 << 25  # Constraints times classes.
_EXACT_COST = 1 << 14  # How many times dearer an exact step is.
_LEAST_WORK = 1 << 24  # Of a step, so that rounding cannot lead it in a circle for long.
_EXACT_SUPPORT = 40
_ALWAYS_EXACT = 100  # Constraints.
_TAKEN_IN = {False: 200, True: 20}  # Broken constraints at a time: in floats, and exactly.
_ROUNDING = 1e-12
_NEAR = 1e-6  # A sum this near to 1 is on the margin, as far as floats can tell.
_LONGEST_DENOMINATOR = 10**12
_TOO_LONG = "exact numbers would be long"


@dataclass(frozen=True, eq=False)
class Widest:
    """`alpha` is (gates, rows), and `support` has the rows that lie on the margin."""

    sums: Sums
    alpha: Array
    support: list[int]
    why_floats: str | None = None


def widest_margin(examples: TrainingSet, progress: Progress) -> Widest | None:
    """None if no weights are known to be right on every row."""
    if (separable := examples.verdict.separable) is False:
        return None
    search, kernel = _Search(examples, progress), examples.options.kernel
    in_floats, exactly = search.widest(exact=False), None
    # Where floats have an answer, exact numbers must be cheap, and stand a chance of being short.
    wanted = not in_floats or (examples.matrix.whole and len(search.active) <= _EXACT_SUPPORT)
    if wanted and (kernel is None or kernel.rational):
        search.work = 0
        if not (exactly := search.widest(exact=True)):  # Floats led it astray.
            search.active = search.first
            exactly = search.widest(exact=True)
    if exactly:
        return _shortened(exactly, examples)
    if in_floats:
        irrational = kernel and not kernel.rational
        why = "the kernel's values are irrational" if irrational else _TOO_LONG
        return replace(in_floats, why_floats=why)
    if separable is None:
        return None
    other = option("rule", "kernel" if kernel else "lp")
    raise LimitError(
        "weights that fit every row exist, but the widest margin rests on too many rows, or is too "
        f"narrow, to be found within the budget. Try {other}."
    )


def _shortened(widest: Widest, examples: TrainingSet) -> Widest:
    """Long fractions are rounded, if the rounded ones are still right on every row."""

    def numbers(gate: DecisionFunction) -> tuple[Number, ...]:
        return (*(gate.weights if isinstance(gate, Linear) else gate.coefficients), gate.bias)

    def rounded(gate: DecisionFunction) -> DecisionFunction:
        *rest, bias = (to_number(float(number)) for number in numbers(gate))
        if isinstance(gate, Linear):
            return Linear(tuple(rest), bias)
        return replace(gate, coefficients=tuple(rest), bias=bias)

    if all(n.denominator <= _LONGEST_DENOMINATOR for gate in widest.sums for n in numbers(gate)):
        return widest
    with suppress(OverflowError):
        sums = tuple(map(rounded, widest.sums))
        if not len(examples.mistakes(sums, "margin")):
            return Widest(sums, widest.alpha.astype(float), widest.support, _TOO_LONG)
    return widest


class _Search:
    """Constraint p is that the sums of row `rows[p]`, times `signs[p]`, add up to 1 or more."""

    def __init__(self, examples: TrainingSet, progress: Progress) -> None:
        self.examples, self.progress, self.work = examples, progress, 0
        labels, gates = examples.labels, examples.gates
        self.rows, self.signs = np.arange(len(labels)), labels[:, None]
        if gates > 1:
            fix = f"Try {option('multiclass', 'one-vs-rest')}."
            limits.require(
                len(labels) * gates**2, MARGIN_CELLS, "rows times classes squared", fix=fix
            )
            self.rows, rivals = np.nonzero(labels[:, None] != np.arange(gates))
            unit = np.eye(gates, dtype=np.int8)
            self.signs = unit[labels[self.rows]] - unit[rivals]
        # Only the differences between classes matter, so the first one's bias can be 0.
        self.free = 0 if examples.options.fixed_bias else max(gates - 1, 1)
        self.first = list(range(self.free))  # The first row's constraints fix every bias.
        self.active = self.first

    def widest(self, exact: bool) -> Widest | None:
        """Carries on from the constraints that are `active`."""
        chosen = np.array(sorted(self.active), np.intp)
        with suppress(np.linalg.LinAlgError, OverflowError), np.errstate(all="ignore"):
            while found := self._solve(chosen, exact):
                model, amounts = self._model(found, exact)
                sums, near = self._sums(model, exact), 0 if exact else _NEAR
                if not len(broken := np.flatnonzero(sums < 1 - near)):
                    support = np.unique(self.rows[sums <= 1 + near])
                    return Widest(model, abs(amounts), support.tolist())
                if np.isin(broken, chosen).any():  # Rounding has spoilt the answer.
                    return None
                worst = broken[np.argsort(sums[broken])[: _TAKEN_IN[exact]]]
                chosen = np.union1d(np.array(self.active, np.intp), worst)
        return None

    def _sums(self, model: Sums, exact: bool) -> Array:
        """Each constraint's sum. If `exact`, so are those that floats leave in doubt."""
        values = self.examples.matrix.values
        scores = np.column_stack([gate.sums(values) for gate in model])
        sums = np.nan_to_num((scores[self.rows] * self.signs).sum(axis=1))
        if not exact:
            return np.asarray(sums)
        # Rounding goes by the size of the terms, of which the bias shows those that cancel.
        doubt = _NEAR + _ROUNDING * max(abs(float(gate.bias)) for gate in model)
        doubtful = (abs(sums - 1) < doubt) | (len(sums) <= _ALWAYS_EXACT)
        sums = sums.astype(object)
        for p in np.flatnonzero(doubtful):
            moved = np.flatnonzero(self.signs[p])
            row = values[self.rows[p]]
            sums[p] = sum(int(self.signs[p, gate]) * model[gate].exact_sum(row) for gate in moved)
        return np.asarray(sums)

    @cached_property
    def _centre(self) -> Array:
        """Free biases can take up a shift of the rows, which keeps their products small."""
        rows = self.examples.matrix.floats
        return np.asarray(rows.mean(axis=0) * (self.free > 0))

    def _float_gram(self, rows: Array) -> Array:
        kernel, points = self.examples.options.kernel, self.examples.matrix.floats[rows]
        if kernel is None:
            return np.asarray((points - self._centre) @ (points - self._centre).T)
        kernel.refuse_overflow(self.examples.matrix.floats)
        return kernel.floats(KernelRows(kernel, points).arguments(points))

    def _exact_points(self, rows: Array) -> Array:
        points = self.examples.matrix.values[rows]
        return as_objects(points.ravel()).reshape(points.shape)

    def _exact_gram(self, rows: Array) -> Array:
        kernel, points = self.examples.options.kernel or Kernel("linear"), self._exact_points(rows)
        scale = common_denominator(points.flat)
        whole = np.array(scaled(points.flat, scale), object).reshape(points.shape)
        value = np.frompyfunc(lambda dot: kernel.exact(simplest(Fraction(dot, scale**2))), 1, 1)
        return np.asarray(value(whole @ whole.T))

    def _solve(self, chosen: Array, exact: bool) -> LeastNorm | None:
        def may_go_on(active: int) -> bool:
            self.work += max(active**3 * (_EXACT_COST if exact else 1), _LEAST_WORK)
            self.progress(min(self.work, MARGIN_WORK), MARGIN_WORK)
            return self.work < MARGIN_WORK

        if not len(chosen):  # With a fixed bias, none is needed to begin with.
            chosen = np.zeros(1, np.intp)
        gram = (self._exact_gram if exact else self._float_gram)(self.rows[chosen])
        signs = self.signs[chosen].astype(gram.dtype)
        gram, c = gram * (signs @ signs.T), signs[:, signs.shape[1] - self.free :]
        found = least_norm(gram, c, np.searchsorted(chosen, self.active).tolist(), may_go_on)
        if not found or not (exact or np.isfinite([*found.alpha, *found.b]).all()):
            return None
        self.active = chosen[found.active].tolist()
        return found

    def _model(self, found: LeastNorm, exact: bool) -> tuple[Sums, Array]:
        """Each gate's sum, and the (gates, rows) amounts αy that make it."""
        examples, kernel, matrix = self.examples, self.examples.options.kernel, self.examples.matrix
        amounts = np.zeros((len(examples.labels), examples.gates), object if exact else float)
        signs = self.signs[self.active].astype(amounts.dtype)
        np.add.at(amounts, self.rows[self.active], signs * found.alpha[:, None])
        biases = [*[0] * (examples.gates - self.free), *found.b]
        gates: list[DecisionFunction] = []
        for own, bias in zip(amounts.T, biases, strict=True):
            used = np.flatnonzero(own)
            if kernel:
                terms = tuple(map(to_number, own[used]))
                gates.append(
                    KernelSum(kernel, matrix.values[used], terms, to_number(bias), matrix.signals)
                )
                continue
            points = self._exact_points(used) if exact else matrix.floats[used] - self._centre
            weights = own[used] @ points
            bias = bias if exact else bias - weights @ self._centre
            gates.append(Linear(tuple(map(to_number, weights)), to_number(bias)))
        return tuple(gates), amounts.T
