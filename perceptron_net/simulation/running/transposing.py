"""Between a row of bytes for each lane and a word for each column. Long rows take machine code."""

import numpy as np

from perceptron_net.numeric.signs import Array
from perceptron_net.parallel import ranges
from perceptron_net.simulation import jit
from perceptron_net.simulation.assembly import Function
from perceptron_net.simulation.packing import aligned_empty, pack, unpack

LANES = 64  # In a word.

_BLOCK = 32  # The columns in a vector of bytes.
_BYTES_WORTH_COMPILING = 1 << 21
_LOW_BITS = 0x0101010101010101
_PARAMETERS = "ptr %bytes, i64 %stride, i64 %last_lane, ptr %words, i64 %last_block, i64 %blocks"


def into_lanes(bits: Array, words: int) -> Array:
    """(..., words) from (lanes, ...) bytes of 0 and 1. The spare lanes hold anything."""
    packed = aligned_empty((*bits.shape[1:], words))
    rows, columns = bits.reshape(len(bits), -1), packed.reshape(-1, words)
    if not _suits_machine_code(rows):
        columns[:, : -(-len(rows) // LANES)] = pack(rows) if rows.size else 0
        return packed
    word = np.empty(len(columns), np.uint64)
    for number, lanes in enumerate(ranges(len(rows), LANES)):
        _call(jit.compiled(_packer, "pack", jit.host()), rows[lanes.start : lanes.stop], word)
        columns[:, number] = word
    return packed


def out_of_lanes(packed: Array, bits: Array) -> None:
    """The inverse, into an array in which each lane's bytes lie together."""
    rows, columns = bits.reshape(len(bits), -1), packed.reshape(-1, packed.shape[-1])
    if not _suits_machine_code(rows):
        rows[:] = unpack(columns, len(rows)) if rows.size else 0
        return
    for number, lanes in enumerate(ranges(len(rows), LANES)):
        word = np.ascontiguousarray(columns[:, number])
        _call(jit.compiled(_unpacker, "unpack", jit.host()), rows[lanes.start : lanes.stop], word)


def _suits_machine_code(rows: Array) -> bool:
    return rows.size >= _BYTES_WORTH_COMPILING and rows.shape[1] >= _BLOCK and rows.strides[1] == 1


def _call(code: jit.MachineCode, rows: Array, words: Array) -> None:
    lanes, columns = rows.shape
    if len(words) != columns:  # The machine code would run past the end of one.
        raise AssertionError(f"a bug gave {len(words)} words for {columns} columns")
    code.call(
        rows.ctypes.data, rows.strides[0], lanes - 1,
        words.ctypes.data, columns - _BLOCK, -(-columns // _BLOCK),
    )  # fmt: skip


def _packer() -> str:
    code = Function("pack", _PARAMETERS, _BLOCK // 8)
    wide = code.part(_BLOCK)
    with code.loop("%blocks") as block:
        column, total = _column(code, block), "zeroinitializer"
        for first in range(0, LANES, 8):
            folded = "zeroinitializer"
            for bit in range(8):
                row = code.load(_row(code, first + bit, column), 0)
                folded = code.op("or", folded, code.op("shl", row, bit))
            narrow = code.emit(f"bitcast {code.vector} {folded} to <{_BLOCK} x i8>")
            widened = code.emit(f"zext <{_BLOCK} x i8> {narrow} to {wide.vector}")
            total = wide.op("or", total, wide.op("shl", widened, first))
        wide.store(total, code.part(1).address("%words", column), 0)
    return code.text()


def _unpacker() -> str:
    code = Function("unpack", _PARAMETERS, _BLOCK // 8)
    wide = code.part(_BLOCK)
    with code.loop("%blocks") as block:
        column = _column(code, block)
        words = wide.load(code.part(1).address("%words", column), 0)
        # Downward, so that the last lane is written after the spare ones that share its row.
        for first in reversed(range(0, LANES, 8)):
            shifted = wide.op("lshr", words, first)
            narrow = code.emit(f"trunc {wide.vector} {shifted} to <{_BLOCK} x i8>")
            folded = code.emit(f"bitcast <{_BLOCK} x i8> {narrow} to {code.vector}")
            for bit in reversed(range(8)):
                row = code.op("and", code.op("lshr", folded, bit), _LOW_BITS)
                code.store(row, _row(code, first + bit, column), 0)
    return code.text()


def _column(code: Function, block: str) -> str:
    """Where a block starts. The last overlaps the one before, so as not to pass the end."""
    start = code.emit(f"mul i64 {block}, {_BLOCK}")
    return code.emit(f"call i64 @llvm.umin.i64(i64 {start}, i64 %last_block)")


def _row(code: Function, lane: int, column: str) -> str:
    """The address of a lane's bytes. The last lane's row stands in for those past it."""
    row = code.emit(f"call i64 @llvm.umin.i64(i64 {lane}, i64 %last_lane)")
    offset = code.emit(f"add i64 {code.emit(f'mul i64 {row}, %stride')}, {column}")
    return code.emit(f"getelementptr i8, ptr %bytes, i64 {offset}")
