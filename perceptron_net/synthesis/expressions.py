"""Circuits from Boolean equations. They are rewritten in Python's syntax and parsed, never run."""

import ast
import re
from itertools import count

from perceptron_net import limits
from perceptron_net.circuit.builder import Builder
from perceptron_net.circuit.model import Circuit
from perceptron_net.errors import FormatError, quoted

_GATES: dict[type, str] = {
    ast.BitAnd: "and", ast.And: "and", ast.BitOr: "or", ast.Or: "or",
    ast.BitXor: "xor", ast.Invert: "not", ast.Not: "not",
}  # fmt: skip
_PRIMES = "'\N{RIGHT SINGLE QUOTATION MARK}\N{PRIME}"
_TEXTBOOK = {
    **dict.fromkeys("+\N{LOGICAL OR}", "|"), **dict.fromkeys("*·\N{DOT OPERATOR}∧", "&"), "⊕": "^",
}  # fmt: skip
# Python has no NOT that follows its operand, so a prime becomes a call, which binds as tightly.
_SIGNS = _TEXTBOOK | dict.fromkeys("!¬", "~") | dict.fromkeys(_PRIMES, "()")
_WORDS = {"not": "~  ", "and": "&  ", "or": "| "}
_ALLOWED = "Use names, 0, 1, brackets, & or * (AND), | or + (OR), ^ (XOR), and ~ or ' (NOT)."


def from_expressions(*equations: str) -> Circuit:
    """A circuit with an output for each equation. Other names are inputs, in order of first use.

    >>> from_expressions("y = a & (b | ~c)")
    <Circuit expression: (a, b, c) -> (y), 3 units>
    """
    parsed = [pair for equation in equations for pair in _parsed(equation)]
    builder = Builder("expression", plain_names=True)
    inputs: dict[str, set[str]] = {}  # The names read, with the bits of a bus together.
    inner = (f"#{number}" for number in count(1))  # No name in an equation looks like these.
    for output, root in parsed:
        builder.output(output)
        pending = [(output, root)]
        while pending:
            label, node = pending.pop()
            if isinstance(node, ast.Constant) and node.value in (0, 1):
                builder.unit(label, bias=1 if node.value else -1)
            elif (signal := _signal(node)) is None:
                kind, operands = _gate(node)
                sources = [_signal(operand) or next(inner) for operand in operands]
                builder.gate(label, kind, sources)
                pending += reversed(list(zip(sources, operands, strict=True)))
            else:
                inputs.setdefault(signal.partition("[")[0], set()).add(signal)
                if node is root:
                    builder.gate(output, "buffer", signal)
    for names in inputs.values():
        for name in sorted(names.difference(dict(parsed)), key=lambda name: (len(name), name)):
            builder.input(name)
    return builder.build()


def _parsed(text: str) -> list[tuple[str, ast.expr]]:
    if not isinstance(text, str):
        raise FormatError(f"an equation is text, not a {type(text).__name__}.")
    limits.require(len(text), limits.EXPRESSION_LENGTH, "characters in an equation")
    spelt = text
    if not _TEXTBOOK.keys().isdisjoint(text):  # Python's words would bind more loosely than these.
        spelt = re.sub(r"\b(not|and|or)\b", lambda word: _WORDS[word[0]], text)
    signs = [(n, new) for n, old in enumerate(spelt, 1) for new in _SIGNS.get(old, old)]
    signs = signs[len(spelt) - len(spelt.lstrip()) :]
    source = "".join(sign for _, sign in signs).rstrip()
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n|$)", source)

    def place(line: int, column: int) -> int:
        """Where a character of `source` stood in `text`, counting from 1."""
        index = sum(map(len, lines[: line - 1])) + column - 1
        return signs[index][0] if index < len(signs) else len(text) + 1

    def span(node: ast.expr) -> tuple[int, int]:
        first, last = node.lineno, node.end_lineno or node.lineno
        start = len(lines[first - 1].encode()[: node.col_offset].decode())  # Offsets count bytes.
        end = len(lines[last - 1].encode()[: node.end_col_offset].decode())
        return place(first, start + 1), place(last, end)

    try:
        statements = ast.parse(source).body
    except (RecursionError, MemoryError):
        raise FormatError(f"{quoted(text)} is nested too deeply. Split it up.") from None
    except (SyntaxError, ValueError) as error:
        line, column = getattr(error, "lineno", None), getattr(error, "offset", None)
        at = f" at character {place(line, column)}" if line and column else ""
        raise FormatError(f"{quoted(text)} cannot be read{at}. {_ALLOWED}") from None
    pairs = []
    for statement in statements or [ast.Pass()]:
        match statement:
            case ast.Assign([target], value) if name := _signal(target):
                pairs.append((name, value))
            case _:
                raise FormatError(f"{quoted(text)} is not an equation. Write one like: y = a & b")
    for name, root in pairs:
        pending = [root]
        for node in pending:
            if _signal(node) or (isinstance(node, ast.Constant) and node.value in (0, 1)):
                continue
            operands = _gate(node)[1]
            if not operands or (isinstance(node, ast.Call) and text[span(node)[1] - 1] == ")"):
                start, end = span(node)
                raise FormatError(
                    f"the equation for {quoted(name)} has something that is not Boolean, "
                    f"in characters {start} to {end}. {_ALLOWED}"
                )
            pending += operands
    return pairs


def _signal(node: ast.expr) -> str | None:
    """The name in a node such as `a` or `a[3]`."""
    match node:
        case ast.Name(name):
            return name
        case ast.Subscript(ast.Name(name), ast.Constant(int(bit))) if bit < limits.BUS_WIDTH:
            return f"{name}[{int(bit)}]"
    return None


def _gate(node: ast.expr) -> tuple[str, list[ast.expr]]:
    """The kind of gate and its operands, of which there are none if the node is no gate."""
    match node:
        case ast.BinOp(left, operator, right) if type(operator) in _GATES:
            return _GATES[type(operator)], [left, right]
        case ast.BoolOp(connective, values):
            return _GATES[type(connective)], values
        case ast.UnaryOp(sign, operand) if type(sign) in _GATES:
            return "not", [operand]
        case ast.Call(operand, [], []):
            return "not", [operand]
    return "", []
