"""What a reader would not assume of a unit: its tie rule, and its kind of signal."""

from collections.abc import Mapping
from typing import TypeVar

from perceptron_net.circuit.model import Circuit, Unit
from perceptron_net.circuit.ties import can_tie

_Key = TypeVar("_Key")
_EFFECTS = {"ties high": "fires", "ties low": "does not fire", "ties keep": "changes nothing"}


def state_ties(
    units: Mapping[_Key, Unit], circuit: Circuit, thresholds: bool
) -> tuple[tuple[str, ...], dict[_Key, str]]:
    """A caption for the commonest tie rule, unless it is the default, and a mark for the rest."""
    tying = {key: unit for key, unit in units.items() if _ties(unit, circuit)}
    unusual = {key: _rule(unit) for key, unit in tying.items() if _is_unusual(unit)}
    if not unusual or 2 * len(unusual) < len(tying):
        return (), unusual
    rules = list(unusual.values())
    common = max(dict.fromkeys(rules), key=rules.count)
    marks = {key: _rule(unit) for key, unit in tying.items() if _rule(unit) != common}
    meaning = f"a sum {'at the threshold' if thresholds else 'of 0'} {_EFFECTS[common]}"
    return (f"{common}{' unless marked' * bool(marks)}: {meaning}",), marks


def signal_mark(unit: Unit, circuit: Circuit) -> str:
    return "" if unit.bipolar == circuit.bipolar else "±1" if unit.bipolar else "0/1"


def _ties(unit: Unit, circuit: Circuit) -> bool:
    return not circuit.reals.isdisjoint(unit.sources) or can_tie(unit)


def _rule(unit: Unit) -> str:
    return f"ties {unit.on_tie}"


def _is_unusual(unit: Unit) -> bool:
    return unit.keeps or unit.tie_high != unit.bipolar
