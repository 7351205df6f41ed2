"""The Berkeley Logic Interchange Format, without its cell libraries."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath

from perceptron_net.circuit.builder import Builder
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.names import claim_name
from perceptron_net.circuit.specification import Specification
from perceptron_net.circuit.stepping import step_of
from perceptron_net.errors import FormatError, Location, listed, plural, quoted
from perceptron_net.files import decode, named, read_text
from perceptron_net.formats.blif_models import BlifModel, Use, flat_model, root_models
from perceptron_net.formats.covers import SMALL, Cover, add_covers
from perceptron_net.formats.latches import (
    Latch,
    add_latches,
    clock_signals,
    level_sensitive,
    start_notes,
)
from perceptron_net.formats.netlist import as_netlist, distinct_names, file_text, spelling
from perceptron_net.formats.unit_covers import covers_of
from perceptron_net.notes import Note
from perceptron_net.tables.reading.statements import statements, unknown_directive

_WIDEST_COVER = 12  # Yosys reads none wider.
_OPEN_START = 2  # Yosys writes this, and older readers know no 3.
_SPELL = spelling("#\\=", r"\.|\$(true|false|undef)$")
_ROW = re.compile(r"([01-]*) ?([01])")
_LATCH = re.compile(r"(\S+) (\S+)(?: (re|fe|ah|al|as) (\S+))?(?: ([0-3]))?")
_DIRECTIVES = (
    ".model", ".inputs", ".outputs", ".names", ".latch", ".clock", ".subckt", ".search", ".exdc",
    ".end",
)  # fmt: skip
# These describe timing, area or the source, and have no bearing on what is computed.
_ANNOTATIONS = frozenset((
    ".area", ".delay", ".wire_load_slope", ".wire", ".attr", ".cname", ".cycle", ".clock_event",
    *(
        f".{default}{quantity}"
        for default in ("", "default_")
        for quantity in (
            "input_arrival", "output_required", "input_drive", "output_load", "max_input_load"
        )
    ),
))  # fmt: skip
_UNSUPPORTED = {
    ".blackbox": "marks a model with no logic. Give the model its covers.",
    ".gate": "uses a cell library. Write the netlist as covers first (ABC's `unmap` does).",
    ".mlatch": "uses a cell library. Write each latch as `.latch` first.",
    ".start_kiss": "starts a state table. Save that as a .kiss2 file of its own.",
}


def read(data: bytes, path: str) -> Specification:
    models: dict[str, BlifModel] = {}
    searched = [(decode(data, path), path)]
    seen = {os.path.realpath(path)}
    for text, file in searched:  # The list grows with each `.search` of a new file.
        for name, at in _add_models(models, text, file):
            if (real := os.path.realpath(found := named(name, file, at))) not in seen:
                seen.add(real)
                searched.append((read_text(found), found))
    if not models:
        raise FormatError("the file has no model.", Location(path))
    top, *unused = root_models(models, path)
    cut_short = "there is no `.end`. If the file was cut short, rows are missing."
    notes = [
        Note("assumed", cut_short, Location(file))
        for file, last in {model.at.path: model for model in models.values()}.items()
        if not last.ended
    ]
    if unused:
        others = listed(model.name for model in unused)
        message = f"the circuit is the first model, {quoted(top.name)}. Nothing uses {others}."
        notes.append(Note("skipped", message, Location(path)))
    flat = _without_clock(flat_model(top, models))
    circuit = _circuit(flat, path)
    care = None
    if top.exdc:
        care = replace(_care(_step(flat), top.exdc, path), inputs=step_of(circuit).inputs)
    return Specification(circuit, care, notes=(*notes, *start_notes(circuit, path)))


def _without_clock(model: BlifModel) -> BlifModel:
    inputs, outputs = dict(model.inputs), dict(model.outputs)
    # A `.clock` is the clock of the latches that name none.
    default = model.clocks[0] if model.clocks else None
    latches = [latch._replace(clock=latch.clock or default) for latch in model.latches]
    clock = clock_signals(latches, model.covers, [*inputs, *model.clocks], outputs)
    return replace(
        model,
        inputs=[(name, at) for name, at in model.inputs if name not in clock],
        covers=[cover for cover in model.covers if cover.name not in clock],
    )


def _step(model: BlifModel) -> BlifModel:
    """The model with the two sides of each latch as ports, which is how `.exdc` sees it."""
    inputs = model.inputs + [(latch.name, latch.at) for latch in model.latches]
    outputs = model.outputs + [(latch.source, latch.at) for latch in model.latches]
    return replace(model, inputs=inputs, outputs=outputs, latches=[])


def _circuit(model: BlifModel, path: str) -> Circuit:
    builder = Builder(model.name, plain_names=True, at=Location(path))
    inputs = [builder.input(name, at=at) for name, at in model.inputs]
    for name, at in model.outputs:
        builder.output(name, at=at)
    add_covers(builder, model.covers, inputs + add_latches(builder, model.latches))
    return builder.build()


def _care(model: BlifModel, exdc: BlifModel, path: str) -> Circuit:
    """The complement of each output of `.exdc`. One that it leaves out always matters."""
    for kind, own, outer in (
        ("input", exdc.inputs, dict(model.inputs)),
        ("output", exdc.outputs, dict(model.outputs)),
    ):
        for name, at in own:
            if name not in outer:
                message = f"`.exdc` has the {kind} {quoted(name)}, but its model has not."
                raise FormatError(message, at)
    if exdc.uses or exdc.latches:
        at = (exdc.uses or exdc.latches)[0].at
        raise FormatError("`.exdc` takes only `.names`. Flatten this model.", at)
    inputs, driven = dict(exdc.inputs or model.inputs), {cover.name for cover in exdc.covers}
    free = dict(exdc.outputs).keys() & {*driven, *inputs} if exdc.outputs else driven
    taken = model.signals() | exdc.signals()
    # Inside `.exdc`, the name of an input that it does not list is a signal of its own.
    inner = {name: claim_name(name, taken) for name, _ in model.inputs if name not in inputs}
    covers = []
    for cover in exdc.covers:
        if missing := [name for name in cover.sources if name in inner and name not in driven]:
            raise FormatError(f"add {listed(missing)} to the `.inputs` of `.exdc`.", cover.at)
        sources = [inner.get(name, name) for name in cover.sources]
        covers.append(cover._replace(name=inner.get(cover.name, cover.name), sources=sources))
    outputs = [name for name, _ in model.outputs]
    cares = [
        Cover(care, [inner.get(name, name)], ["0"]) if name in free else Cover(care, [], [""])
        for name, care in zip(outputs, distinct_names(outputs, _SPELL, taken), strict=True)
    ]
    ports = [(cover.name, exdc.at) for cover in cares]
    return _circuit(replace(model, outputs=ports, covers=[*covers, *cares]), path)


def _add_models(models: dict[str, BlifModel], text: str, path: str) -> list[tuple[str, Location]]:
    """Add the models of one file, and return the files that it searches."""
    lines, stem = list(statements(text, path)), PurePath(path).stem
    searches = [
        (" ".join(words[1:]).strip('"'), at) for words, at in lines if words[0] == ".search"
    ]
    lines = [line for line in lines if line[0][0] != ".search"]
    if lines and lines[0][0][0] != ".model":
        lines.insert(0, ([".model"], Location(path)))
    cubes: list[str] | None = None  # Of the cover being read.
    for (word, *rest), at in lines:
        if word == ".model":
            if (name := " ".join(rest) or stem) in models:
                raise FormatError(f"there are two models {quoted(name)}. Rename one.", at)
            owner = model = models[name] = BlifModel(name, at)
            cubes = None
        elif owner.ended:
            raise FormatError(f"{quoted(word)} comes after `.end`. Remove one of them.", at)
        elif word == ".end":
            owner.ended = True
        elif word == ".exdc":
            model = owner.exdc = owner.exdc or BlifModel(owner.name, at)
            cubes = None
        elif word == ".names":
            if not rest:
                raise FormatError("`.names` needs its inputs and then its output.", at)
            cubes = []
            model.covers.append(Cover(rest[-1], rest[:-1], cubes, at=at))
        elif word.startswith("."):
            _declare(model, word, rest, at)
            cubes = None
        elif cubes is None:
            raise FormatError(f"{quoted(word)} is no directive, and follows no `.names`.", at)
        else:
            cube, value = _row(" ".join((word, *rest)), model.covers[-1], at)
            if not cubes:
                model.covers[-1] = model.covers[-1]._replace(value=value)
            cubes.append(cube)
    return searches


def _declare(model: BlifModel, word: str, rest: Sequence[str], at: Location) -> None:
    if word == ".inputs":
        model.inputs += [(name, at) for name in rest]
    elif word == ".outputs":
        model.outputs += [(name, at) for name in rest]
    elif word == ".subckt":
        pins = {port: signal for port, _, signal in (pin.partition("=") for pin in rest[1:])}
        if len(pins) != len(rest) - 1 or not all(pins.values()):
            raise FormatError("`.subckt` needs a model, then PORT=SIGNAL once for each port.", at)
        model.uses.append(Use(rest[0], pins, at))
    elif word == ".latch":
        model.latches.append(_latch(" ".join(rest), at))
    elif word == ".clock":
        model.clocks += rest
    elif word in _UNSUPPORTED:
        raise FormatError(f"`{word}` {_UNSUPPORTED[word]}", at)
    elif word not in _ANNOTATIONS:
        raise unknown_directive(word, _DIRECTIVES, at)


def _latch(text: str, at: Location) -> Latch:
    if not (match := _LATCH.fullmatch(text)):
        raise FormatError(
            "`.latch` needs its input and its output, and may then have an edge with its clock, "
            "and a start from 0 to 3: `.latch d q re clk 0`.",
            at,
        )
    source, name, kind, clock, start = match.groups()
    if kind in ("ah", "al", "as"):
        raise level_sensitive(name, f"Use `re` or `fe` for `{kind}`.", at)
    known = int(start) if start in ("0", "1") else None
    return Latch(name, source, known, at, None if clock == "NIL" else clock, kind != "fe")


def _row(text: str, cover: Cover, at: Location) -> tuple[str, bool]:
    match, width = _ROW.fullmatch(text), len(cover.sources)
    if match is None or len(match[1]) != width or (width and " " not in text):
        *inputs, outputs = text.split()
        if len(outputs) > 1 and len("".join((*inputs, outputs))) == width + 1 and inputs:
            names = listed([*cover.sources, cover.name][-len(outputs) :])
            raise FormatError(f"BLIF has one output for each `.names`. Give {names} one each.", at)
        example = f"{'1' * width} 1".strip()
        raise FormatError(
            f"{quoted(cover.name)} has {plural(width, 'input')}, so {quoted(text)} is not a row of "
            f"its cover. Give 0, 1 or - for each input, then the output: {quoted(example)}.",
            at,
        )
    if cover.cubes and cover.value != (match[2] == "1"):
        raise FormatError(
            f"the cover of {quoted(cover.name)} has rows that end in 0 and in 1. Keep one kind.", at
        )
    return match[1], match[2] == "1"


def write(circuit: Circuit) -> str:
    return file_text(_lines(circuit))


def _lines(circuit: Circuit) -> Iterator[str]:
    logic, names, latches = as_netlist(circuit, _SPELL)
    yield f".model {_SPELL(circuit.name)}"
    if names.inputs:
        yield " ".join((".inputs", *names.inputs))
    yield " ".join((".outputs", *names.outputs))
    for name, source, start in latches:
        yield f".latch {source} {name} {_OPEN_START if start is None else start}"
    for cover in covers_of(logic, names, widest_gate=_WIDEST_COVER, small=SMALL):
        yield " ".join((".names", *cover.sources, cover.name))
        yield from (f"{cube} {cover.value:d}".lstrip() for cube in cover.cubes)
    yield ".end"
