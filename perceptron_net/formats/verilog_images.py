"""Memory images, loaded as a simulator loads them.

Yosys stops reading an image at the memory's last address, and lets any assignment override it. So
each `$readmemh` and `$readmemb` becomes statements that it gets right, and that name only copies.
"""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from perceptron_net import files
from perceptron_net.errors import FormatError, Location, quoted
from perceptron_net.formats.verilog_macros import (
    COMMENT,
    NAME,
    STRING,
    Design,
    arguments_from,
    blanked,
    referrer,
)

_CALL = re.compile(rf"{STRING}|\\?\$read_mem([hb])\s*\(")
_CALL_END = re.compile(r"\s*;")
_ADDRESS = re.compile(r"@[0-9a-f][0-9a-f_]{0,20}")
_WORD = {"h": re.compile(r"_*[0-9a-fxz][0-9a-fxz_]*"), "b": re.compile(r"_*[01xz][01xz_]*")}


class _Call(NamedTuple):
    base: str
    memory: str
    bounds: list[str]  # The start and the finish, as far as they are given.
    assigned: bool  # Other statements may set words of this memory.
    at: Location


@dataclass
class Images:
    """The files for Yosys to read, by name.

    Only Yosys knows a parameter's value. So a fault that depends on one is a file that is missing,
    and `faults` has the error to raise if Yosys asks for it.
    """

    copies: dict[str, str] = field(default_factory=dict)
    faults: dict[str, FormatError] = field(default_factory=dict)

    def copy(self, text: str) -> str:
        self.copies[name := f"image_{len(self.copies)}.mem"] = text
        return f'"{name}"'

    def refusal(self, error: FormatError, call: _Call) -> str:
        self.faults[name := f"fault_{len(self.faults)}.mem"] = error
        return f'$readmemh("{name}", {call.memory} );'


def with_images(design: Design) -> tuple[Design, Images]:
    text = design.text.replace("$readmem", "$read_mem")  # No other spelling may reach Yosys.
    images, pieces, done = Images(), [], 0
    for match in _CALL.finditer(text):
        if not match[1] or match.start() < done:
            continue
        at = design.location_at(match.start())
        arguments, position = arguments_from(text, match.end(), at)
        if not (end := _CALL_END.match(text, position)) or len(arguments) not in (2, 3, 4):
            raise FormatError(f"write $readmem{match[1]}(FILE, MEMORY);", at)
        file, memory, *bounds = arguments
        assigned = re.search(rf"(?<![\w$]){re.escape(memory)}\s*\[[^;]*\]\s*<?=(?!=)", text)
        call = _Call(match[1], memory, [*filter(None, bounds)], bool(assigned), at)
        pieces += [text[done : match.start()], f" begin {_chosen(file, call, design, images)} end"]
        pieces.append(blanked(text[match.start() : (done := end.end())]))
    return replace(design, text="".join(pieces) + text[done:]), images


def _chosen(file: str, call: _Call, design: Design, images: Images) -> str:
    """Statements that load the image which the expression `file` names."""

    def user(string: str) -> str:
        return referrer(string[1:-1], design.path, call.at)

    if re.fullmatch(STRING, file):
        return _loading(files.named(file[1:-1], user(file), call.at), call, images)
    if not re.fullmatch(NAME, file):
        raise FormatError("name the memory's file by a string or a parameter alone.", call.at)
    choices = "".join(
        f"if ({file} == {string}) begin {_loading(path, call, images)} end else "
        for string in dict.fromkeys(re.findall(STRING, design.text))
        if (path := files.find_named(string[1:-1], user(string)))
    )
    where = "that this one may read" if files.is_confined() else "beside this one"
    message = f"the parameter that names the memory's file names none {where}."
    return choices + images.refusal(FormatError(message, call.at), call)


def _loading(path: str, call: _Call, images: Images) -> str:
    try:
        leading, blocks = _parse(path, call.base)
    except FormatError as error:
        return images.refusal(error, call)
    whole = [f"$low({call.memory} )", f"$high({call.memory} )"]
    start, finish = (f"$signed({end} + 0)" for end in [*call.bounds, *whole[len(call.bounds) :]])
    message = f"{quoted(path)} has an address outside those that this loads. Correct one of them."
    refusal = images.refusal(FormatError(message, call.at), call)

    def going(step: int, low: str, high: str) -> str:
        def inside(address: object) -> str:
            return f"{low} <= {address} && {address} <= {high}"

        first = {f"{start} + {step * n}": word for n, word in enumerate(leading)}
        placed = {at + step * n: word for at, words in blocks for n, word in enumerate(words)}
        if call.assigned:  # This keeps the order of statements, but is slow for a large image.
            loads = " ".join(
                f"if ({inside(at)}) {call.memory} [{at}] = {4 * len(word)}'{call.base}{word};"
                for at, word in (*first.items(), *placed.items())
            )
        else:
            in_order = (f"@{at:x} {placed[at]}" for at in sorted(placed)[::step] if at >= 0)
            target = " , ".join((call.memory, *call.bounds))
            loads = " ".join(
                f"$readmem{call.base}({images.copy(text)}, {target} );"
                for text in ("\n".join(leading), "\n".join(in_order))
                if text
            )
        if not blocks:
            return loads
        # Spare words at the very end are passed over. Anywhere else, a simulator gives up.
        reached = [at for at, _ in blocks]
        reached += (at + step * (len(words) - 1) for at, words in blocks[:-1] if words)
        fits = " && ".join(map(inside, (min(reached), max(reached), *[*first][-1:])))
        return f"if ({fits}) begin {loads} end else {refusal}"

    upwards = going(1, start, finish)
    if not call.bounds[1:]:
        return upwards
    return f"if ({start} <= {finish}) begin {upwards} end else begin {going(-1, finish, start)} end"


def _parse(path: str, base: str) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The words before the first address, then each address with the words that follow it."""
    text = re.sub(COMMENT, lambda comment: blanked(comment[0]), files.read_text(path))
    leading: list[str] = []
    words, blocks = leading, []
    for number, line in enumerate(text.split("\n"), 1):
        for token in line.replace("@", " @").split():
            plain = token.lower().replace("_", "")
            if _ADDRESS.fullmatch(token.lower()):
                words = []
                blocks.append((int(plain[1:], 16), words))
            elif _WORD[base].fullmatch(token.lower()):
                words.append(plain.replace("z", "x"))
            else:
                kind = "hexadecimal" if base == "h" else "binary"
                message = f"{quoted(token)} is not a {kind} word, or an address such as @1f."
                raise FormatError(message, Location(path, number))
    return leading, blocks
