"""The files that Yosys is given: the design alone, and copies of the memory images it reads."""

import re
from dataclasses import replace

from perceptron_net import files, limits
from perceptron_net.errors import FormatError
from perceptron_net.formats.verilog_macros import NAME, STRING, Design, blanked, preprocess

NO_IMAGE = "image_????"
"""What Yosys is told to open when a parameter names no file that may be read."""

_LONG_BOUND = re.compile(r"\[ *([0-9]{7,30}) *:|: *([0-9]{7,30}) *\]")
_MODULE_MARK = rf"(?<![\w$])(?:module\s+({NAME})|(endmodule)(?:\s*:\s*{NAME})?)(?![\w$])"
_MARK_OR_TEXT = re.compile(rf"{_MODULE_MARK}|{STRING}|\\\S+")
_NO_PORTS = re.compile(r"\s*(?:#\s*\((?:[^()]|\([^()]*\))*\)\s*)?(?:\(\s*\)\s*)?;")
_INSTANCE = re.compile(rf"(?<![\w$])({NAME})(?=\s*#|\s+{NAME}\s*[(\[])")
_READ_MEMORY = re.compile(rf"\$readmem(?:([hb]\s*\(\s*)(?:({STRING})|([A-Za-z_]\w*))(?=\s*,))?")


def prepare(text: str, path: str) -> tuple[Design, dict[str, str]]:
    """The design, which names no file but the memory images, and each of those by its new name."""
    design = _without_spare_modules(preprocess(text, path))
    for bound in _LONG_BOUND.finditer(design.text):  # Yosys would run out of memory on these.
        at = design.location_at(bound.start())
        limits.require(int(bound[1] or bound[2]), limits.PORT_BITS, "bits in a range", at)
    return _with_images(design)


def _without_spare_modules(design: Design) -> Design:
    """Leave out testbenches, which have no ports, and included modules that nothing uses."""
    text, modules, header = design.text, [], None
    for mark in _MARK_OR_TEXT.finditer(text):
        if mark[1]:
            header = mark
        elif mark[2] and header:
            modules.append((header, mark.end()))
            header = None
    with_ports = [(h, end) for h, end in modules if not _NO_PORTS.match(text, h.end())]
    includes, path = len(design.starts) > 1, design.path
    own = [m for m in with_ports if not includes or design.location_at(m[0].start()).path == path]
    kept = own or with_ports or modules
    spare = set(modules).difference(kept)
    for header, end in kept if spare else ():  # The list grows as uses are found.
        used = {name.removeprefix("\\") for name in _INSTANCE.findall(text, header.end(), end)}
        kept += (found := {module for module in spare if module[0][1].removeprefix("\\") in used})
        spare -= found
    for header, end in sorted(spare, key=lambda module: -module[1]):
        text = text[: header.start()] + blanked(text[header.start() : end]) + text[end:]
    return replace(design, text=text)


def _with_images(design: Design) -> tuple[Design, dict[str, str]]:
    """Make each `$readmemh` and `$readmemb` read a copy, and let no other spelling through."""
    copies: dict[str, str] = {}

    def copy_of(path: str) -> str:
        name = copies.setdefault(path, f"image_{len(copies):04}")
        return f'"{name}"'

    def redirected(call: re.Match[str]) -> str:
        at, (opening, literal, parameter) = design.location_at(call.start()), call.groups()
        if literal:
            return f"$readmem{opening}{copy_of(files.named(literal[1:-1], at.path, at))}"
        if parameter:  # Only Yosys knows its value, which is one of the design's strings.
            choices = (
                f"{parameter} == {string} ? {copy_of(path)} : "
                for string in dict.fromkeys(re.findall(STRING, design.text))
                if (path := files.find_named(string[1:-1], at.path))
            )
            return f'$readmem{opening}{"".join(choices)}"{NO_IMAGE}"'
        if re.match(r"[hb]\s*\(", design.text[call.end() :]):
            raise FormatError("name the memory's file by a string or a parameter alone.", at)
        return "$read_mem"

    text = _READ_MEMORY.sub(redirected, design.text)
    images = {name: files.read_text(path) for path, name in copies.items()}
    return replace(design, text=text), images
