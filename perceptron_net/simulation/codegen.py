"""LLVM assembly for the compiled evaluator.

A slot is a vector of `words` 64-bit words, with a row in each bit. A *stage* is a function
`(slots, steps, count)` that advances the slots: either the one stage that interprets any program,
or a run of one program's steps written out. A *driver* fills the inputs, calls the stages and
collects the outputs, block after block.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from itertools import accumulate

from perceptron_net.logic.cells import AND, MAJORITY, XOR
from perceptron_net.simulation import patterns
from perceptron_net.simulation.program import OR, TABLE, Program
from perceptron_net.simulation.registers import Move, allocate

VECTORS_IN_A_SLOT = 4
_STEPS_IN_A_STAGE = 300
_SCALAR_WORDS = 4

_STAGE = "ptr noalias %slots, ptr %steps, i64 %count"
_DRIVER = (
    "ptr %slots, ptr %steps, i64 %count, ptr %stages, i64 %stage_count, "
    "i64 %inputs, ptr %literals, i64 %outputs, i64 %start, i64 %blocks, ptr %source, ptr %sink"
)


class _Function:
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

    def part(self, words: int) -> "_Function":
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

    def load(self, base: str, index: str | int, manner: str = "") -> str:
        address = self.emit(f"getelementptr {self.vector}, ptr {base}, i64 {index}")
        return self.emit(f"load {manner} {self.vector}, ptr {address}, align 8")

    def store(self, value: str, base: str, index: str | int, manner: str = "") -> None:
        address = self.emit(f"getelementptr {self.vector}, ptr {base}, i64 {index}")
        self.lines.append(f"store {manner} {self.vector} {value}, ptr {address}, align 8")

    def literal(self, literal: str) -> str:
        """The value of a literal that is known only at run time."""
        value = self.load("%slots", self.emit(f"lshr i64 {literal}, 1"))
        inverted = self.emit(f"and i64 {literal}, 1")
        return self.op("xor", value, self.spread(self.emit(f"sub i64 0, {inverted}")))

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

    def run_stages(self) -> None:
        with self.loop("%stage_count") as index:
            stage = self.element("ptr", "%stages", index)
            self.lines.append(f"call void {stage}(ptr %slots, ptr %steps, i64 %count)")


def interpreter(words: int) -> str:
    """The stage `interpret`, which runs any program of cells and needs no compiling for each."""
    code = _Function("interpret", _STAGE, words)
    with code.loop("%count") as index:
        step = code.emit(f"getelementptr [5 x i32], ptr %steps, i64 {index}")
        kind, result = code.element("i32", step, 0), code.element("i32", step, 1)
        cases = f"i64 {AND}, label %kind{AND} i64 {XOR}, label %kind{XOR}"
        code.lines.append(f"switch i64 {kind}, label %kind{MAJORITY} [{cases}]")
        for case, arity in ((AND, 2), (XOR, 2), (MAJORITY, 3)):
            code.begin(f"kind{case}")
            operands = [code.literal(code.element("i32", step, 2 + n)) for n in range(arity)]
            code.store(code.cell(case, operands), "%slots", result)
            code.lines.append("br label %stored")
        code.begin("stored")
    return code.text()


def unrolled(program: Program, words: int, registers: int) -> list[str]:
    """Stages `stage0`, `stage1`... that together run the program, on vectors of `words`."""
    stages = []
    for number, moves in enumerate(allocate(program, _STEPS_IN_A_STAGE, registers)):
        code = _Function(f"stage{number}", _STAGE, words)
        # Going round a short stage once for each vector of a slot keeps it in the decoded cache.
        with code.loop(str(VECTORS_IN_A_SLOT)) as vector:
            base = code.emit(f"getelementptr {code.vector}, ptr %slots, i64 {vector}")
            # The mask changes nothing, but keeps LLVM from adding an index in every instruction.
            _write_out(code, code.emit(f"call ptr @llvm.ptrmask.p0.i64(ptr {base}, i64 -8)"), moves)
        stages.append(code.text())
    return stages


def _write_out(code: _Function, base: str, moves: Sequence[Move]) -> None:
    # Volatile, or LLVM would keep a value that is to be loaded again, and spill it to the stack.
    held: dict[int, str] = {}
    for operation, result, literals, loads, stores in moves:
        for slot in loads:
            held[slot] = code.load(base, slot * VECTORS_IN_A_SLOT, "volatile")
        operands = [code.op("xor", held[x >> 1], -1) if x & 1 else held[x >> 1] for x in literals]
        if operation >= TABLE:
            held[result] = code.table(operation - TABLE, operands)
        else:
            held[result] = code.cell(operation, operands)
        for slot in stores:
            code.store(held[slot], base, slot * VECTORS_IN_A_SLOT, "volatile")


def transfer(words: int) -> str:
    """The driver `drive` over given words: `source` and `sink` hold `blocks` for each column."""
    code = _Function("drive", _DRIVER, words)
    with code.loop("%blocks") as block:

        def place(column: str) -> str:
            return code.emit(f"add i64 {code.emit(f'mul i64 {column}, %blocks')}, {block}")

        with code.loop("%inputs") as column:
            slot = code.emit(f"add i64 {column}, 1")
            code.store(code.load("%source", place(column)), "%slots", slot)
        code.run_stages()
        with code.loop("%outputs") as column:
            value = code.literal(code.element("i32", "%literals", column))
            code.store(value, "%sink", place(column))
    return code.text()


def tally(words: int, random: bool) -> str:
    """The driver `drive` over `Patterns`, from word `start`, with their keys in `source`.

    `sink` holds a slot's mask of the rows that count, and then a vector of counts for each output.
    Those are of the output's slot, whether or not its literal is inverted.
    """
    code = _Function("drive", _DRIVER, words)
    with code.loop("%blocks") as block:
        first = code.emit(f"add i64 %start, {code.emit(f'mul i64 {block}, {words}')}")
        _fill_inputs(code, first, random)
        code.run_stages()
        mask = code.load("%sink", 0)
        part = words // VECTORS_IN_A_SLOT
        narrow = f"<{part} x i64>"
        with code.loop("%outputs") as column:
            slot = code.emit(f"lshr i64 {code.element('i32', '%literals', column)}, 1")
            value = code.op("and", code.load("%slots", slot), mask)
            ones = code.emit(f"call {code.vector} @llvm.ctpop.v{words}i64({code.vector} {value})")
            place = code.emit(f"add i64 {column}, {VECTORS_IN_A_SLOT}")
            address = code.emit(f"getelementptr {narrow}, ptr %sink, i64 {place}")
            total = code.emit(f"load {narrow}, ptr {address}, align 8")
            for start in range(0, words, part):
                taken = f"<{part} x i32> {_lanes('i32', range(start, start + part))}"
                piece = f"shufflevector {code.vector} {ones}, {code.vector} poison, {taken}"
                total = code.emit(f"add {narrow} {total}, {code.emit(piece)}")
            code.lines.append(f"store {narrow} {total}, ptr {address}, align 8")
    return code.text()


def _fill_inputs(code: _Function, first: str, random: bool) -> None:
    """Put the block that starts at word `first` of `Patterns` in each input's slot."""
    # Narrower vectors have no 64-bit product, and their stand-in for it is slow. The scalar units
    # do have one, and would be idle, so they make the last few words.
    vector = code.words // VECTORS_IN_A_SLOT
    singles = _SCALAR_WORDS if random and vector < 8 else 0
    sizes = [vector] * ((code.words - singles) // vector) + [1] * singles
    parts = []
    for size, start in zip(sizes, accumulate([0, *sizes]), strict=False):
        part = code.part(size)
        index = part.op("add", part.spread(first), _lanes("i64", range(start, start + size)))
        parts.append((part, start, part.op("mul", index, patterns.STRIDE) if random else index))
    with code.loop("%inputs") as column:
        key, slot = code.element("i64", "%source", column), code.emit(f"add i64 {column}, 1")
        address = code.emit(f"getelementptr {code.vector}, ptr %slots, i64 {slot}")
        for part, start, index in parts:
            if random:
                state = part.op("add", part.spread(key), index)
                for shift, factor in patterns.ROUNDS:
                    mixed = part.op("xor", state, part.op("lshr", state, shift))
                    state = part.op("mul", mixed, factor)
                value = part.op("xor", state, part.op("lshr", state, patterns.LAST_SHIFT))
            else:
                place = code.emit(f"and i64 {code.emit(f'sub i64 {column}, 6')}, 63")
                bit = part.op("and", part.op("lshr", index, part.spread(place)), 1)
                value = part.op("xor", part.spread(key), part.op("sub", "zeroinitializer", bit))
            part.store(value, address, start // part.words, "volatile")


def _lanes(kind: str, values: range) -> str:
    return "<" + ", ".join(f"{kind} {value}" for value in values) + ">"
