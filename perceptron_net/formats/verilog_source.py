"""The text that Yosys is given: the design alone, without its testbenches."""

import re
from dataclasses import replace

from perceptron_net import limits
from perceptron_net.formats.verilog_images import Images, with_images
from perceptron_net.formats.verilog_macros import NAME, STRING, Design, blanked, preprocess

_LONG_BOUND = re.compile(r"\[ *([0-9]{7,30}) *:|: *([0-9]{7,30}) *\]")
_MODULE_MARK = rf"(?<![\w$])(?:module\s+({NAME})|(endmodule)(?:\s*:\s*{NAME})?)(?![\w$])"
_MARK_OR_TEXT = re.compile(rf"{_MODULE_MARK}|{STRING}|\\\S+")
_NO_PORTS = re.compile(r"\s*(?:#\s*\((?:[^()]|\([^()]*\))*\)\s*)?(?:\(\s*\)\s*)?;")
_INSTANCE = re.compile(rf"(?<![\w$])({NAME})(?=\s*#|\s+{NAME}\s*[(\[])")


def prepare(text: str, path: str) -> tuple[Design, Images]:
    """The design, which names no file but copies of its memory images, and those copies."""
    design = _without_spare_modules(preprocess(text, path))
    for bound in _LONG_BOUND.finditer(design.text):  # Yosys would run out of memory on these.
        at = design.location_at(bound.start())
        limits.require(int(bound[1] or bound[2]), limits.PORT_BITS, "bits in a range", at)
    return with_images(design)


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
