"""LLVM assembly for the compiled evaluator.

A slot is `words` 64-bit words, or a few `vectors`, with a row in each bit. A *stage* is a function
`(slots, steps, count)` that advances the slots: either the one stage that interprets any program,
or a run of one program's steps written out. A *driver* fills the inputs, calls the stages and
collects the outputs, block after block.
"""

from collections.abc import Sequence
from itertools import accumulate

from perceptron_net.logic.cells import AND, MAJORITY, XOR
from perceptron_net.simulation import listing
from perceptron_net.simulation.assembly import Function
from perceptron_net.simulation.program import TABLE, Program
from perceptron_net.simulation.registers import Move, allocate

_STEPS_IN_A_STAGE = 300
_SCALAR_SHARES = {2: 0.45, 4: 0.3, 8: 0}  # Of the random words, by the words in a vector.

_STAGE = "ptr noalias %slots, ptr %steps, i64 %count"
_DRIVER = (
    "ptr %slots, ptr %steps, i64 %count, ptr %stages, i64 %stage_count, "
    "i64 %inputs, ptr %literals, i64 %outputs, i64 %start, i64 %blocks, ptr %source, ptr %sink"
)


def interpreter(words: int) -> str:
    """The stage `interpret`, which runs any program of cells and needs no compiling for each."""
    code = Function("interpret", _STAGE, words)
    with code.loop("%count") as index:
        step = code.emit(f"getelementptr [5 x i32], ptr %steps, i64 {index}")
        kind, result = code.element("i32", step, 0), code.element("i32", step, 1)
        cases = f"i64 {AND}, label %kind{AND} i64 {XOR}, label %kind{XOR}"
        code.lines.append(f"switch i64 {kind}, label %kind{MAJORITY} [{cases}]")
        for case, arity in ((AND, 2), (XOR, 2), (MAJORITY, 3)):
            code.begin(f"kind{case}")
            operands = [_literal(code, code.element("i32", step, 2 + n)) for n in range(arity)]
            code.store(code.cell(case, operands), "%slots", result)
            code.lines.append("br label %stored")
        code.begin("stored")
    return code.text()


def unrolled(program: Program, words: int, vectors: int, registers: int) -> list[str]:
    """Stages `stage0`, `stage1`... that together run the program, on slots of so many `vectors`."""
    stages = []
    for number, moves in enumerate(allocate(program, _STEPS_IN_A_STAGE, registers)):
        code = Function(f"stage{number}", _STAGE, words // vectors)
        # Going round a short stage once for each vector of a slot keeps it in the decoded cache.
        with code.loop(str(vectors)) as vector:
            base = code.address("%slots", vector)
            # The mask changes nothing, but keeps LLVM from adding an index in every instruction.
            base = code.emit(f"call ptr @llvm.ptrmask.p0.i64(ptr {base}, i64 -8)")
            _write_out(code, base, vectors, moves)
        stages.append(code.text())
    return stages


def _write_out(code: Function, base: str, vectors: int, moves: Sequence[Move]) -> None:
    # Volatile, or LLVM would keep a value that is to be loaded again, and spill it to the stack.
    held: dict[int, str] = {}
    for operation, result, literals, loads, stores in moves:
        for slot in loads:
            held[slot] = code.load(base, slot * vectors, "volatile")
        operands = [code.op("xor", held[x >> 1], -1) if x & 1 else held[x >> 1] for x in literals]
        if operation >= TABLE:
            held[result] = code.table(operation - TABLE, operands)
        else:
            held[result] = code.cell(operation, operands)
        for slot in stores:
            code.store(held[slot], base, slot * vectors, "volatile")


def transfer(words: int) -> str:
    """The driver `drive` over given words: `source` and `sink` hold `blocks` for each column."""
    code = Function("drive", _DRIVER, words)
    with code.loop("%blocks") as block:

        def place(column: str) -> str:
            return code.emit(f"add i64 {code.emit(f'mul i64 {column}, %blocks')}, {block}")

        with code.loop("%inputs") as column:
            slot = code.emit(f"add i64 {column}, 1")
            code.store(code.load("%source", place(column)), "%slots", slot)
        run_stages(code)
        with code.loop("%outputs") as column:
            value = _literal(code, code.element("i32", "%literals", column))
            code.store(value, "%sink", place(column))
    return code.text()


def tally(words: int, vectors: int, random: bool) -> str:
    """The driver `drive` over `Patterns`, from word `start`, with their keys in `source`.

    `sink` holds a slot's mask of the rows that count, and then a vector of counts for each output.
    Those are of the output's slot, whether or not its literal is inverted.
    """
    code = Function("drive", _DRIVER, words)
    with code.loop("%blocks") as block:
        first = code.emit(f"add i64 %start, {code.emit(f'mul i64 {block}, {words}')}")
        _fill_inputs(code, vectors, first, random)
        run_stages(code)
        part = code.part(words // vectors)
        masks = [part.load("%sink", vector) for vector in range(vectors)]
        with code.loop("%outputs") as column:
            slot = code.emit(f"lshr i64 {code.element('i32', '%literals', column)}, 1")
            address = code.address("%slots", slot)
            place = code.emit(f"add i64 {column}, {vectors}")
            values = [part.op("and", part.load(address, n), mask) for n, mask in enumerate(masks)]
            part.store(part.op("add", part.load("%sink", place), part.ones(values)), "%sink", place)
    return code.text()


def _fill_inputs(code: Function, vectors: int, first: str, random: bool) -> None:
    """Put the block that starts at word `first` of `Patterns` in each input's slot."""
    # Narrower vectors have no 64-bit product, and their stand-in for it is slow. The scalar units
    # do have one, and would be idle, so they make the last few words.
    vector = code.words // vectors
    split = round(vectors * _SCALAR_SHARES[vector]) if random else 0
    sizes = [vector] * (vectors - split) + [1] * (split * vector)
    parts = []
    for size, start in zip(sizes, accumulate([0, *sizes]), strict=False):
        part = code.part(size)
        index = part.op("add", part.spread(first), _lanes(range(start, start + size)))
        parts.append((part, start, part.op("mul", index, listing.STRIDE) if random else index))
    with code.loop("%inputs") as column:
        key, slot = code.element("i64", "%source", column), code.emit(f"add i64 {column}, 1")
        address = code.address("%slots", slot)
        for part, start, index in parts:
            if random:
                state = part.op("add", part.spread(key), index)
                for shift, factor in listing.ROUNDS:
                    mixed = part.op("xor", state, part.op("lshr", state, shift))
                    state = part.op("mul", mixed, factor)
                value = part.op("xor", state, part.op("lshr", state, listing.LAST_SHIFT))
            else:
                place = code.emit(f"and i64 {code.emit(f'sub i64 {column}, 6')}, 63")
                bit = part.op("and", part.op("lshr", index, part.spread(place)), 1)
                value = part.op("xor", part.spread(key), part.op("sub", "zeroinitializer", bit))
            part.store(value, address, start // part.words, "volatile")


def _lanes(values: range) -> str:
    return "<" + ", ".join(f"i64 {value}" for value in values) + ">"


def run_stages(code: Function) -> None:
    with code.loop("%stage_count") as index:
        stage = code.element("ptr", "%stages", index)
        code.lines.append(f"call void {stage}(ptr %slots, ptr %steps, i64 %count)")


def _literal(code: Function, literal: str) -> str:
    """The value of a literal that is known only at run time."""
    value = code.load("%slots", code.emit(f"lshr i64 {literal}, 1"))
    inverted = code.emit(f"and i64 {literal}, 1")
    return code.op("xor", value, code.spread(code.emit(f"sub i64 0, {inverted}")))
