"""`check`: judging a circuit file, alone or against a reference."""

import os
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from fractions import Fraction
from pathlib import Path
from typing import cast

from perceptron_net.api.sources import (
    CircuitLike,
    SpecificationLike,
    as_circuit,
    as_specification,
    stands_for_rows,
)
from perceptron_net.api.tables import TableLike, as_table
from perceptron_net.circuit.builder import Signals
from perceptron_net.circuit.pairing.ports import Pairing
from perceptron_net.errors import OptionError, OverwriteError, PerceptronNetError, option
from perceptron_net.files import PathLike, confined, refuse_link
from perceptron_net.formats.library import find_circuit, library_folder
from perceptron_net.formats.loading import load_file
from perceptron_net.marking.check import Check, judge, unreadable
from perceptron_net.marking.demands import Conventions, Demands
from perceptron_net.marking.reference import Exercise
from perceptron_net.notes import Listener, unheard
from perceptron_net.tables.options import ColumnChoice, Reading
from perceptron_net.verification.deadline import DEFAULT_TIMEOUT


def check(
    source: CircuitLike,
    *,
    against: "SpecificationLike | Exercise | None" = None,
    max_units: int | None = None,
    max_depth: int | None = None,
    basis: str = "threshold",
    max_weight: float | Fraction | str | None = None,
    max_fanin: int | None = None,
    explicit: bool = False,
    on_tie: str | None = None,
    signals: Signals | None = None,
    parts: PathLike | None = None,
    by_position: bool = False,
    mapping: Mapping[str, str] | None = None,
    fixed: Mapping[str, object] | None = None,
    outputs: str | Iterable[str] = (),
    timeout: float | None = DEFAULT_TIMEOUT,
    input_bits: Signals | None = None,
    note: Listener | None = None,
) -> Check:
    """Validate a circuit, run its `expect` rows, and point out unused and constant units.

    For marking, it must also equal `against`, keep within each `max_` limit, have only NANDs if
    `basis` is "nand", and if `explicit`, have every weight written in its own file. It may then use
    no other file but the library's and those in the folder `parts`. Ports pair by name in any
    letter case, and the rest by position. The other options are those of `equivalent`.

    `on_tie` and `signals` hold wherever the file or `against` does not state its own, and a file
    that states others fails.

    >>> verdict = check("or", against="xor")
    >>> verdict.ok, verdict.rows_right, verdict.rows
    (False, 3, 4)
    """
    path = (
        os.fspath(source)
        if isinstance(source, str | os.PathLike)
        else as_circuit(source, clocked=True).name
    )
    if parts is not None and (against is None or not os.path.isdir(parts)):
        raise OptionError(f"{option('parts')} names a folder, and goes with {option('against')}.")
    conventions = Conventions(on_tie, signals)
    if not (against is None or isinstance(against, Exercise)):
        against = load_exercise(against, Reading(), ColumnChoice(), conventions, input_bits, note)
    demands = Demands.of(max_units, max_depth, basis, max_weight, max_fanin, explicit, conventions)
    pairing = Pairing.of(by_position, mapping, fixed, outputs)
    try:
        if against and isinstance(source, str | os.PathLike):
            refuse_link(source, against.path)
        with confined(*[] if parts is None else [parts]) if against else nullcontext():
            circuit = as_circuit(_under(conventions, source, input_bits), input_bits, clocked=True)
    except OverwriteError:
        raise
    except PerceptronNetError as error:
        return unreadable(path, error)
    return judge(path, circuit, against, demands, pairing, timeout)


def load_exercise(
    source: SpecificationLike,
    reading: Reading,
    choice: ColumnChoice,
    conventions: Conventions,
    input_bits: Signals | None,
    note: Listener | None,
) -> Exercise:
    if stands_for_rows(source):
        table = as_table(cast(TableLike, source), reading, note)
        return Exercise.of_table(table, choice, note or unheard)
    source = _under(conventions, source, input_bits)
    function = as_specification(source, choice=choice, input_bits=input_bits, note=note)
    return Exercise.of_function(function)


def _under(
    conventions: Conventions, source: SpecificationLike, input_bits: Signals | None
) -> SpecificationLike:
    """A file as the class reads it. The library's circuits keep their meaning."""
    if conventions.defaults and isinstance(source, str | os.PathLike):
        path = find_circuit(os.fspath(source))
        if Path(path).parent != library_folder():
            return load_file(path, input_bits, conventions.defaults)
    return source
