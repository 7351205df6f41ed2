"""How well a circuit stands being built from imprecise parts."""

import math
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from perceptron_net import limits
from perceptron_net.circuit.model import Circuit
from perceptron_net.errors import OptionError, option
from perceptron_net.numeric.exact import Number
from perceptron_net.numeric.options import whole_option
from perceptron_net.parallel import ranges, run_all
from perceptron_net.progress import Progress, silent
from perceptron_net.robustness.margins import exposures, signal_values
from perceptron_net.robustness.trials import Experiment
from perceptron_net.simulation.sweeps import sweep_rows

WIDEST_SIGMA = 100
_EVERY_ROW_INPUTS = 16
_SAMPLES = 4096
_NOISE_AT_ONCE = 1 << 22
_Z_95 = 1.959963984540054


@dataclass(frozen=True)
class Yield:
    """In `right` of the trials at `sigma` every output was right on every row.

    `interval` is the 95% Wilson interval for the true `share`.
    """

    sigma: float
    right: int
    share: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class UnitMargin:
    """No row flips while each weight and the bias stays within `margin` of its own size.

    `gap` is the nearest that the sum comes to the threshold, and `flips` is the share of trials
    in which the unit erred on some row.
    """

    name: str
    margin: Number
    gap: Number
    flips: float


@dataclass(frozen=True)
class Tolerance(Yield):
    """The figures hold for `rows` inputs: all of them if `exhaustive`, else random ones."""

    trials: int
    rows: int
    exhaustive: bool
    units: list[UnitMargin]
    curve: list[Yield]

    @property
    def weakest(self) -> list[UnitMargin]:
        """The units, most often wrong first."""
        return sorted(self.units, key=lambda unit: (-unit.flips, unit.margin))


def tolerance(
    circuit: Circuit,
    *,
    sigma: float = 0.05,
    trials: int = 1000,
    curve: Sequence[float] = (),
    samples: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress = silent,
) -> Tolerance:
    """Margins, and the yield when each weight and bias is multiplied by 1 + sigma·N(0, 1).

    `curve` lists further sigmas to try. Circuits of up to 16 inputs are tried on every row, and
    others on `samples` random ones. The result does not depend on `jobs` or `executor`.

    >>> tolerance(load("nand"), sigma=0.01).units
    [UnitMargin(name='y', margin=Fraction(1, 7), gap=1, flips=0.0)]
    """
    given: list[Any] = [sigma, *curve] if isinstance(curve, Iterable) else [sigma, curve]
    if not all(
        isinstance(value, Real | Decimal) and 0 <= float(value) <= WIDEST_SIGMA for value in given
    ):
        raise OptionError(
            f"sigma must be from 0 to {WIDEST_SIGMA}. It is a share of each weight: 0.05 is 5%."
        )
    sigmas = list(map(float, given))
    trials, seed = whole_option("trials", trials, 1), whole_option("seed", seed, 0)
    jobs = 1 if jobs is None else whole_option("jobs", jobs, 1)
    if samples is None and len(circuit.input_names) > _EVERY_ROW_INPUTS:
        samples = _SAMPLES
    rows, patterns = sweep_rows(circuit, samples, seed)
    fix = f"Try fewer rows with {option('samples')}."
    limits.require(
        rows * len(circuit.names), limits.TOLERANCE_VALUES, "signals times rows", None, fix
    )
    values = signal_values(circuit, patterns.rows(rows))
    # In a shuffled order, a faulty trial meets a row that shows it sooner.
    values = np.take(values, np.random.default_rng(0).permutation(rows), axis=1)
    experiment = Experiment(circuit, values, list(exposures(circuit, values)), sigmas, seed)

    size = max(1, min(1024, _NOISE_AT_ONCE // (circuit.wires + len(circuit.units) + rows)))
    right, flips = np.zeros(len(sigmas), int), np.zeros(len(circuit.units), int)
    # Small arrays hold the interpreter lock, so threads help only when they are asked for.
    batches = run_all(experiment.run, ranges(trials, size), jobs=jobs, executor=executor)
    for number, (more_right, more_flips) in enumerate(batches, 1):
        right, flips = right + more_right, flips + more_flips
        progress(min(number * size, trials), trials)

    main, *others = (
        _yield(s, count, trials) for s, count in zip(sigmas, right.tolist(), strict=True)
    )
    units = [
        UnitMargin(unit.name, exposure.margin, exposure.gap, count / trials)
        for unit, exposure, count in zip(
            circuit.units, experiment.exposures, flips.tolist(), strict=True
        )
    ]
    return Tolerance(
        **vars(main),
        trials=trials,
        rows=rows,
        exhaustive=samples is None,
        units=units,
        curve=others,
    )


def _yield(sigma: float, right: int, trials: int) -> Yield:
    share, extra = right / trials, _Z_95**2 / trials
    centre = (share + extra / 2) / (1 + extra)
    spread = math.sqrt(extra * (share * (1 - share) + extra / 4)) / (1 + extra)
    low, high = centre - spread if right else 0.0, centre + spread if right < trials else 1.0
    return Yield(sigma, right, share, (low, high))
