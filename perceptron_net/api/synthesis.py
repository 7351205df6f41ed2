"""Synthesis."""

import random

from perceptron_net.api.sources import SpecificationLike, as_specification
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.specification import Specification
from perceptron_net.circuit.state_machine import CodedMachine
from perceptron_net.notes import Listener, unheard
from perceptron_net.progress import Progress, silent
from perceptron_net.synthesis.search.schedule import Goal
from perceptron_net.synthesis.synthesize import Basis, Confirmation, Options, confirmed

_CODINGS = 3  # Tried for a state table, beside its own.


def synthesize(
    source: SpecificationLike,
    *,
    max_fanin: int = 16,
    max_weight: int = 255,
    margin: float = 0,
    goal: Goal = "units",
    basis: Basis = "threshold",
    effort: float = 1,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
    note: Listener | None = None,
) -> Circuit:
    """A circuit with the source's ports that is proved equal to it on the rows that matter.

    `effort` scales the search, and 0 leaves it out. The same seed gives the same circuit. Every
    unit has at least the `margin`, as `tolerance` measures it. A clocked circuit or a state table
    gives one that acts alike from the start, and `note` hears what that rests on.

    >>> synthesize("xor_nand")
    <Circuit xor_nand: (x1, x2) -> (y), 2 units>
    """
    options = Options(max_fanin, max_weight, margin, goal, basis, effort, seed, jobs)
    wanted = as_specification(source, note=note)
    return synthesized(wanted, options, progress, note or unheard)[0]


def synthesized(
    wanted: Specification, options: Options, progress: Progress, note: Listener
) -> tuple[Circuit, Confirmation]:
    if not wanted.circuit.clocked:
        return confirmed(wanted, options, progress)
    from perceptron_net.synthesis.clocked.synthesize import from_codings, from_netlist, over_time

    if isinstance(wanted, CodedMachine):
        result, of_step = from_codings(_codings(wanted, options), options, progress)
    else:
        result, of_step = from_netlist(wanted, options, progress, note)
    return result, over_time(wanted, result, of_step)


def _codings(table: CodedMachine, options: Options) -> list[Specification]:
    from perceptron_net.formats.kiss import coded  # Tables are slow to load.
    from perceptron_net.synthesis.clocked.codes import linear_codes, reduced

    machine, rng = reduced(table.machine), random.Random(options.seed)
    same = machine.names == table.machine.names
    own = table if same else coded(machine, range(len(machine.names)))
    found = (tuple(linear_codes(machine, rng)) for _ in range(_CODINGS if options.effort else 0))
    return [own, *(coded(machine, codes) for codes in dict.fromkeys(found))]
