"""The Berkeley Logic Interchange Format, without its latches and cell libraries."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from perceptron_net.circuit.builder import Builder
from perceptron_net.circuit.model import Circuit
from perceptron_net.errors import FormatError, Location, plural, quoted
from perceptron_net.files import decode
from perceptron_net.formats.blif_models import Model, Use, flat_covers, top_model
from perceptron_net.formats.covers import SMALL, Cover, add_covers
from perceptron_net.formats.netlist import (
    file_text,
    latch_error,
    names_for,
    spelling,
    statements,
    unknown_directive,
)
from perceptron_net.formats.specification import Specification
from perceptron_net.formats.unit_covers import covers_of

_WIDEST_COVER = 12  # Yosys reads none wider.
_SPELL = spelling("#\\=", r"\.|\$(true|false|undef)$")
_ROW = re.compile(r"([01-]*) ?([01])")
_DIRECTIVES = (".model", ".inputs", ".outputs", ".names", ".subckt", ".end")
# These describe timing, area or the source, and have no bearing on what is computed.
_ANNOTATIONS = frozenset((
    ".area", ".delay", ".wire_load_slope", ".wire", ".attr", ".cname",
    *(
        f".{default}{quantity}"
        for default in ("", "default_")
        for quantity in (
            "input_arrival", "output_required", "input_drive", "output_load", "max_input_load"
        )
    ),
))  # fmt: skip
_UNSUPPORTED = {
    ".search": "uses another file. Copy that file's models to the end of this one.",
    ".blackbox": "marks a model with no logic. Give the model its covers.",
    ".gate": "uses a cell library. Write the netlist as covers first (ABC's `unmap` does).",
    ".exdc": "starts a network of don't-cares. Delete it, or give the function as a PLA.",
}


def read(data: bytes, path: str) -> Specification:
    models = _models(decode(data, path), path)
    top = top_model(models)
    builder = Builder(top.name, plain_names=True, at=Location(path))
    inputs = [builder.input(name, at=at) for name, at in top.inputs]
    for name, at in top.outputs:
        builder.output(name, at=at)
    add_covers(builder, flat_covers(top, models), inputs)
    notes = []
    if not [*models.values()][-1].ended:
        notes.append(f"{path}: there is no `.end`. If the file was cut short, rows are missing.")
    return Specification(builder.build(), notes=tuple(notes))


def _models(text: str, path: str) -> dict[str, Model]:
    lines, stem = list(statements(text, path)), PurePath(path).stem
    if not lines or lines[0][0][0] != ".model":
        lines.insert(0, ([".model"], Location(path)))
    models: dict[str, Model] = {}
    cubes: list[str] | None = None  # Of the cover being read.
    for (word, *rest), at in lines:
        if word == ".model":
            if (name := " ".join(rest) or stem) in models:
                raise FormatError(f"there are two models {quoted(name)}. Rename one.", at)
            model = models[name] = Model(name, at)
            cubes = None
        elif model.ended:
            raise FormatError(f"{quoted(word)} comes after `.end`. Remove one of them.", at)
        elif word == ".end":
            model.ended = True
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
    return models


def _declare(model: Model, word: str, rest: Sequence[str], at: Location) -> None:
    if word == ".inputs":
        model.inputs += [(name, at) for name in rest]
    elif word == ".outputs":
        model.outputs += [(name, at) for name in rest]
    elif word == ".subckt":
        pins = {port: signal for port, _, signal in (pin.partition("=") for pin in rest[1:])}
        if len(pins) != len(rest) - 1 or not all(pins.values()):
            raise FormatError("`.subckt` needs a model, then PORT=SIGNAL once for each port.", at)
        model.uses.append(Use(rest[0], pins, at))
    elif word not in _ANNOTATIONS:
        raise _refusal(word, at)


def _row(text: str, cover: Cover, at: Location) -> tuple[str, bool]:
    match, width = _ROW.fullmatch(text), len(cover.sources)
    if match is None or len(match[1]) != width or (width and " " not in text):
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


def _refusal(word: str, at: Location) -> FormatError:
    if word in (".latch", ".mlatch", ".clock", ".start_kiss"):
        return latch_error(f"`{word}` means a latch", at)
    if word in _UNSUPPORTED:
        return FormatError(f"`{word}` {_UNSUPPORTED[word]}", at)
    return unknown_directive(word, _DIRECTIVES, at)


def write(circuit: Circuit) -> str:
    return file_text(_lines(circuit))


def _lines(circuit: Circuit) -> Iterator[str]:
    names = names_for(circuit, _SPELL)
    yield f".model {_SPELL(circuit.name)}"
    if names.inputs:
        yield " ".join((".inputs", *names.inputs))
    yield " ".join((".outputs", *names.outputs))
    for cover in covers_of(circuit, names, widest_gate=_WIDEST_COVER, small=SMALL):
        yield " ".join((".names", *cover.sources, cover.name))
        yield from (f"{cube} {cover.value:d}".lstrip() for cube in cover.cubes)
    yield ".end"
