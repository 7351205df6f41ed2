"""Circuits from Boolean equations. They are parsed as Python's syntax, and never run."""

import ast
from itertools import count

from perceptron_net import limits
from perceptron_net.circuit.builder import Builder
from perceptron_net.circuit.model import Circuit
from perceptron_net.errors import FormatError, quoted

_GATES: dict[type, str] = {
    ast.BitAnd: "and", ast.And: "and", ast.BitOr: "or", ast.Or: "or",
    ast.BitXor: "xor", ast.Invert: "not", ast.Not: "not",
}  # fmt: skip
_ALLOWED = "Use names, 0, 1, brackets, and & | ^ ~ (or the words and, or, not)."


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
                kind, operands = _gate(node, output)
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
    try:
        statements = ast.parse(text.strip()).body
    except (RecursionError, MemoryError):
        raise FormatError(f"{quoted(text)} is nested too deeply. Split it up.") from None
    except (SyntaxError, ValueError) as error:
        place = f" at character {offset}" if (offset := getattr(error, "offset", None)) else ""
        raise FormatError(f"{quoted(text)} cannot be read{place}. {_ALLOWED}") from None
    pairs = []
    for statement in statements or [ast.Pass()]:
        match statement:
            case ast.Assign([target], value) if name := _signal(target):
                pairs.append((name, value))
            case _:
                raise FormatError(f"{quoted(text)} is not an equation. Write one like: y = a & b")
    return pairs


def _signal(node: ast.expr) -> str | None:
    """The name in a node such as `a` or `a[3]`."""
    match node:
        case ast.Name(name):
            return name
        case ast.Subscript(ast.Name(name), ast.Constant(int(bit))) if bit < limits.BUS_WIDTH:
            return f"{name}[{int(bit)}]"
    return None


def _gate(node: ast.expr, output: str) -> tuple[str, list[ast.expr]]:
    match node:
        case ast.BinOp(left, operator, right) if type(operator) in _GATES:
            return _GATES[type(operator)], [left, right]
        case ast.BoolOp(connective, values):
            return _GATES[type(connective)], values
        case ast.UnaryOp(sign, operand) if type(sign) in _GATES:
            return "not", [operand]
    raise FormatError(
        f"the equation for {quoted(output)} has something that is not Boolean, "
        f"in characters {node.col_offset + 1} to {node.end_col_offset}. {_ALLOWED}"
    )
