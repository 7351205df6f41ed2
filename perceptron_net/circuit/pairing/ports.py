"""Pairing the ports of two circuits."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from perceptron_net.circuit.model import Circuit, bits_of
from perceptron_net.circuit.pairing.names import same_names
from perceptron_net.circuit.values import PortIndex, input_index, output_index
from perceptron_net.errors import DataError, OptionError, listed, option, plural, quoted, suggestion
from perceptron_net.numeric.exact import Number

_Sides = tuple[PortIndex, PortIndex]
_Pairs = dict[int, int]
"""For some bit positions in the first circuit, the position in the second."""


@dataclass(frozen=True)
class Pairing:
    """The user's options for pairing ports, as `equivalent` describes them.

    With `by_value`, buses of one name pair as numbers even if one is [0:3] and the other [3:0].
    """

    by_position: bool = False
    mapping: Mapping[str, str] = field(default_factory=dict)
    fixed: Mapping[str, object] = field(default_factory=dict)
    outputs: Collection[str] = ()
    by_value: bool = False

    @staticmethod
    def of(
        by_position: bool,
        mapping: Mapping[str, str] | None,
        fixed: Mapping[str, object] | None,
        outputs: str | Iterable[str],
    ) -> "Pairing":
        for name, pairs in (("mapping", mapping), ("fixed", fixed)):
            if not isinstance(pairs or {}, Mapping):
                raise OptionError(f"{name} must be a dict of names, not a {type(pairs).__name__}.")
        names = [outputs] if isinstance(outputs, str) else list(outputs)
        return Pairing(by_position, mapping or {}, fixed or {}, names)


@dataclass(frozen=True)
class Matching:
    """Every input bit of either circuit is paired, or held at 0, 1 or a real number, or both."""

    inputs: _Pairs
    outputs: _Pairs
    held: tuple[dict[int, Number], dict[int, Number]]


def match_ports(a: Circuit, b: Circuit, pairing: Pairing, *, lenient: bool = False) -> Matching:
    """Pair what is mapped, and then the rest by name or by position.

    If `lenient`, names pair in any letter case, and as many as are left on each side by position.
    """
    ins, outs = (input_index(a), input_index(b)), (output_index(a), output_index(b))
    input_pairs, output_pairs = _mapped(ins, outs, pairing.mapping)
    by_position = pairing.by_position
    # By position, names mean nothing across the two, and a held input may have no partner.
    in_step = by_position and ins[0].width == ins[1].width
    held = _held(ins, pairing.fixed, once=in_step)
    for sides, pairs, still in ((ins, input_pairs, held), (outs, output_pairs, ((), ()))):
        _pair_the_rest(sides, pairs, by_position, ((), ()) if in_step else still)
        if lenient and not by_position:
            _pair_leniently(sides, pairs, still)
    for left, right in input_pairs.items():
        if (value := held[0].get(left, held[1].get(right))) is None:
            continue
        if held[1].setdefault(right, value) != held[0].setdefault(left, value):
            raise OptionError(f"{option('fixed')} gives two values to paired inputs. Drop one.")

    wanted = _wanted(outs, pairing.outputs)
    odd_inputs = _unpaired(
        input_pairs, [set(range(s.width)) - set(h) for s, h in zip(ins, held, strict=True)]
    )
    odd_outputs = _unpaired(output_pairs, wanted)
    if any((*odd_inputs, *odd_outputs)):
        raise _mismatch((a, b), ins, outs, odd_inputs, odd_outputs, by_position)
    compared = {x: y for x, y in sorted(output_pairs.items()) if x in wanted[0] or y in wanted[1]}
    return Matching(input_pairs, compared, held)


def _positions(side: PortIndex, name: str) -> Sequence[int]:
    """The bits of a port, or of a bus whose bits came in another order and so stand apart."""
    if name in side.fields:
        start, width, _ = side.fields[name]
        return range(start, start + width)
    bit = re.compile(re.escape(name) + r"\[(-?[0-9]{1,9})\]")
    matches = filter(None, map(bit.fullmatch, side.fields))
    return [side.fields[match[0]][0] for match in sorted(matches, key=lambda match: int(match[1]))]


def _unknown(given: str, kind: str, name: str, sides: Iterable[PortIndex]) -> OptionError:
    hint = suggestion(name, (known for side in sides for known in side.fields))
    return OptionError(f"{given}: neither circuit has an {kind} {quoted(name)}.{hint}")


def _mapped(ins: _Sides, outs: _Sides, mapping: Mapping[str, str]) -> tuple[_Pairs, _Pairs]:
    pairs: tuple[_Pairs, _Pairs] = ({}, {})
    for first, second in mapping.items():
        given = option("mapping", {first: second})
        for left, right in ((first, second), (second, first)):  # Either may be written first.
            found = [(_positions(x, left), _positions(y, right)) for x, y in (ins, outs)]
            if any(map(all, found)):
                break
        else:
            for name in (first, second):
                if not any(_positions(side, name) for side in (*ins, *outs)):
                    raise _unknown(given, "input or output", name, (*ins, *outs))
            raise OptionError(f"{given}: name an input of each circuit, or an output of each.")
        for paired, (xs, ys) in zip(pairs, found, strict=True):
            if not (xs and ys):
                continue
            if len(xs) != len(ys):
                raise OptionError(
                    f"{given}: {quoted(left)} has {plural(len(xs), 'bit')} and {quoted(right)} "
                    f"has {len(ys)}. Map single bits, as in {option('mapping', {'s[0]': 'y'})}."
                )
            if paired.keys() & set(xs) or set(paired.values()) & set(ys):
                raise OptionError(f"{given}: one of these ports is already mapped.")
            paired.update(zip(xs, ys, strict=True))
    return pairs


def _held(
    ins: _Sides, fixed: Mapping[str, object], *, once: bool
) -> tuple[dict[int, Number], dict[int, Number]]:
    values: tuple[dict[str, object], dict[str, object]] = ({}, {})
    for name, value in fixed.items():
        owners = [own for own, side in zip(values, ins, strict=True) if name in side.fields]
        if not owners:
            raise _unknown(option("fixed", {name: value}), "input", name, ins)
        for own in owners[:1] if once else owners:
            own[name] = value
    return ins[0].assign(values[0]), ins[1].assign(values[1])


def _free(sides: _Sides, pairs: _Pairs) -> list[dict[str, int]]:
    """On each side, the position of each bit that has no partner yet."""
    return [
        {name: n for n, name in enumerate(bits_of(side.ports)) if n not in used}
        for side, used in zip(sides, (set(pairs), set(pairs.values())), strict=True)
    ]


def _pair_leniently(sides: _Sides, pairs: _Pairs, held: Sequence[Collection[int]]) -> None:
    left, right = _free(sides, pairs)
    pairs.update((left[x], right[y]) for x, y in same_names(left, right).items())
    free = [set(side.values()) for side in _free(sides, pairs)]
    if len(free[0]) == len(free[1]):
        _pair_the_rest(sides, pairs, True, ((), ()))
    elif len(free[0].difference(held[0])) == len(free[1].difference(held[1])):
        _pair_the_rest(sides, pairs, True, held)


def _pair_the_rest(
    sides: _Sides, pairs: _Pairs, by_position: bool, held: Sequence[Collection[int]]
) -> None:
    left, right = _free(sides, pairs)
    if by_position:
        xs, ys = (
            [n for n in free.values() if n not in skipped]
            for free, skipped in zip((left, right), held, strict=True)
        )
        pairs.update(zip(xs, ys, strict=False))
    else:
        pairs.update((n, right[name]) for name, n in left.items() if name in right)


def _wanted(outs: _Sides, names: Collection[str]) -> list[set[int]]:
    """The output bits of each circuit that must be compared. A name is the first's if it can be."""
    wanted = [set() if names else set(range(side.width)) for side in outs]
    for name in names:
        owner = 0 if _positions(outs[0], name) else 1
        if not (positions := _positions(outs[owner], name)):
            raise _unknown(option("outputs"), "output", name, outs)
        wanted[owner].update(positions)
    return wanted


def _unpaired(pairs: _Pairs, needed: Sequence[set[int]]) -> tuple[set[int], set[int]]:
    return needed[0] - pairs.keys(), needed[1] - set(pairs.values())


def _mismatch(
    circuits: Sequence[Circuit],
    ins: _Sides,
    outs: _Sides,
    odd_inputs: Sequence[set[int]],
    odd_outputs: Sequence[set[int]],
    by_position: bool,
) -> DataError:
    labels = [
        f"the {n} circuit, {quoted(c.name)},"
        for n, c in zip(("first", "second"), circuits, strict=True)
    ]
    lines, fixes = [], []
    for sides, odd in ((ins, odd_inputs), (outs, odd_outputs)):
        left, right = map(_port_names, sides, odd)
        for label, names in zip(labels, (left, right), strict=True):
            if names:
                kind = sides[0].side + "s" * (len(names) > 1)
                lines.append(f"  Only {label} has the {kind} {listed(names)}.")
        if left and right:
            # Buses of one name whose bits are numbered differently pair whole, by value.
            buses = [name.partition("[")[0] for name in (left[0], right[0])]
            whole = buses[0] == buses[1] and all(buses[0] in side.fields for side in sides)
            x, y = buses if whole else (left[0], right[0])
            fixes.append(f"pair two ports with {option('mapping', {x: y})}")
        if len(odd[0]) != len(odd[1]) and sides is ins:
            spare = max(left, right, key=len)[-1]
            fixes.append(f"hold an input still with {option('fixed', {spare: 0})}")
        elif len(odd[0]) != len(odd[1]):
            fixes.append(f"choose the outputs to compare with {option('outputs')}")
    if not by_position and all(x.width == y.width for x, y in (ins, outs)):
        fixes.append(f"pair them all in order with {option('by_position', True)}")
    advice = f"  You can {'; '.join(fixes)}."
    return DataError("\n".join(["the ports do not match.", *lines, advice]))


def _port_names(side: PortIndex, positions: set[int]) -> list[str]:
    """The names of some bits, with a whole bus named once."""
    names = []
    for port in side.ports:
        bits = [bit for bit in port.bit_names if side.fields[bit][0] in positions]
        names += [port.name] if len(bits) == port.width else bits
    return names
