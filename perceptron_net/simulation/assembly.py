"""Writing one function of LLVM assembly, on vectors of 64-bit words."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy

from perceptron_net.logic.cells import AND, MAJORITY, XOR
from perceptron_net.simulation.program import OR


class Function:
    """Writes one function. Each method appends instructions and returns the result's name."""

    def __init__(self, name: str, parameters: str, words: int) -> None:
        self.words = words
        self.vector = f"<{words} x i64>"
        self.lines = [f"define void @{name}({parameters}) nounwind {{", "entry:"]
        self.label = "entry"

    def text(self) -> str:
        return "\n".join([*self.lines, "ret void", "}", ""])

    def emit(self, instruction: str) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {instruction}")
        return name

    def part(self, words: int) -> "Function":
        """The same function, for writing instructions on vectors of another size."""
        other = copy(self)
        other.words, other.vector = words, f"<{words} x i64>"
        return other

    def op(self, operation: str, a: str, b: str | int) -> str:
        operand = b if isinstance(b, str) else f"splat (i64 {b - (b >> 63 << 64) if b > 0 else b})"
        return self.emit(f"{operation} {self.vector} {a}, {operand}")

    def spread(self, scalar: str) -> str:
        one = self.emit(f"insertelement {self.vector} poison, i64 {scalar}, i32 0")
        mask = f"<{self.words} x i32> zeroinitializer"
        return self.emit(f"shufflevector {self.vector} {one}, {self.vector} poison, {mask}")

    def element(self, kind: str, base: str, index: str | int) -> str:
        address = self.emit(f"getelementptr {kind}, ptr {base}, i64 {index}")
        value = self.emit(f"load {kind}, ptr {address}")
        return self.emit(f"zext i32 {value} to i64") if kind == "i32" else value

    def address(self, base: str, index: str | int) -> str:
        # As an array, since LLVM pads a vector to a power of two.
        return self.emit(f"getelementptr [{self.words} x i64], ptr {base}, i64 {index}")

    def load(self, base: str, index: str | int, manner: str = "") -> str:
        return self.emit(f"load {manner} {self.vector}, ptr {self.address(base, index)}, align 8")

    def store(self, value: str, base: str, index: str | int, manner: str = "") -> None:
        address = self.address(base, index)
        self.lines.append(f"store {manner} {self.vector} {value}, ptr {address}, align 8")

    def cell(self, kind: int, operands: Sequence[str]) -> str:
        a, b = operands[:2]
        if kind != MAJORITY:
            return self.op({AND: "and", XOR: "xor", OR: "or"}[kind], a, b)
        either = self.op("and", operands[2], self.op("or", a, b))
        return self.op("or", self.op("and", a, b), either)

    def table(self, table: int, operands: Sequence[str]) -> str:
        """A three-input function, whose first operand is the highest bit of a row's number."""
        if self.words == 8:
            listed = ", ".join(f"{self.vector} {operand}" for operand in operands)
            call = f"@llvm.x86.avx512.pternlog.q.512({listed}, i32 {table})"
            return self.emit(f"call {self.vector} {call}")
        # Without AVX-512, choose among the rows by one operand after another; LLVM folds the rest.
        rows = [f"splat (i64 {-(table >> row & 1)})" for row in range(8)]
        for operand in reversed(operands):
            rows = [
                self.op("xor", low, self.op("and", operand, self.op("xor", low, high)))
                for low, high in zip(rows[::2], rows[1::2], strict=True)
            ]
        return rows[0]

    def ones(self, values: Sequence[str]) -> str:
        """How many bits are high in each word, over all the values."""
        total, column, place = "zeroinitializer", list(values), 0
        while column:
            carries = []
            # Without AVX-512 a count costs more than a full adder, which saves one.
            while len(column) > 2 and self.words < 8:
                a, b, c = column.pop(), column.pop(), column.pop()
                either = self.op("xor", a, b)
                column.append(self.op("xor", either, c))
                carries.append(self.op("or", self.op("and", a, b), self.op("and", either, c)))
            for value in column:
                call = f"call {self.vector} @llvm.ctpop.v{self.words}i64({self.vector} {value})"
                total = self.op("add", total, self.op("shl", self.emit(call), place))
            column, place = carries, place + 1
        return total

    def begin(self, label: str) -> None:
        self.lines.append(f"{label}:")
        self.label = label

    @contextmanager
    def loop(self, count: str) -> Iterator[str]:
        name = f"loop{len(self.lines)}"
        self.lines.append(f"br label %{name}")
        self.lines.append(f"{name}:")
        index = self.emit(f"phi i64 [0, %{self.label}], [%{name}.next, %{name}.tail]")
        more = self.emit(f"icmp ult i64 {index}, {count}")
        self.lines.append(f"br i1 {more}, label %{name}.body, label %{name}.end")
        self.begin(f"{name}.body")
        yield index
        self.lines.append(f"br label %{name}.tail")
        self.begin(f"{name}.tail")
        self.lines += [f"%{name}.next = add i64 {index}, 1", f"br label %{name}"]
        self.begin(f"{name}.end")
