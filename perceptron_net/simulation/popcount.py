"""A layer of units whose weights are all −1, 0 or +1, by XOR and popcount.

Each row's sources are packed into words of 32 bits. A vector holds one word of weights for each of
a group of 16 units, and the words in which a group has no weight are left out.
"""

import ctypes
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np

from perceptron_net.circuit.exact_form import ExactUnit
from perceptron_net.numeric.signs import Array
from perceptron_net.parallel import ranges
from perceptron_net.simulation import jit
from perceptron_net.simulation.packing import ROWS_TOGETHER, aligned_empty, aligned_zeros

_GROUP, _WORD = 16, 32
_RUN = 31  # Counts are kept in bytes, which hold those of this many words.

# ctypes releases the interpreter lock during the call, so threads run side by side.
_Kernel = ctypes.CFUNCTYPE(None, *[ctypes.c_uint64] * 12)


@dataclass(frozen=True, eq=False)
class PopcountLayer:
    """Reads `words` words from column `first` on, and writes a column for each unit from `writes`.

    Entry e is about the word `places[e]`: `masks[e]` marks the weights that are −1, and then those
    that are not 0. A row of `runs` is (group, first entry, end, whether it starts its group).
    `starts` is what each unit's count starts from, so that it fires at 0 or more.
    """

    first: int
    words: int
    writes: int
    places: Array
    masks: Array
    runs: Array
    starts: Array

    def run(self, values: Array) -> None:
        """Fill in this layer's columns of an array from `padded_values`, and spoil later ones."""
        rows, columns = values.shape
        if not rows:  # The kernel's loops run at least once.
            return
        reach = max(self.first + self.words * _WORD, self.writes + len(self.starts))
        if rows % ROWS_TOGETHER or columns < reach:
            raise AssertionError("a bug gave the popcount kernel an array without its padding")
        packed = np.empty((len(values), self.words), np.uint32)
        counts = aligned_empty((len(values), _GROUP), np.int32)
        with jit.COMPILING:
            code = _compiled(jit.host())
        _Kernel(code.addresses[0])(
            values.ctypes.data + self.first, values.ctypes.data + self.writes,
            values.strides[0], len(values), self.words, packed.ctypes.data, counts.ctypes.data,
            self.places.ctypes.data, self.masks.ctypes.data, self.starts.ctypes.data,
            self.runs.ctypes.data, len(self.runs),
        )  # fmt: skip


def popcount_layer(units: Sequence[ExactUnit], column: Sequence[int], writes: int) -> PopcountLayer:
    """The layer for units that each have a source, where signal s is in `column[s]`."""
    unit_of = np.repeat(np.arange(len(units)), [len(unit.sources) for unit in units])
    sources = chain.from_iterable(unit.sources for unit in units)
    reads = np.fromiter(map(column.__getitem__, sources), np.intp)
    negative = np.fromiter(chain.from_iterable(unit.weights for unit in units), np.int8) < 0
    first = int(reads.min())
    word, bit = np.divmod(reads - first, _WORD)
    words, groups = int(word.max()) + 1, -(-len(units) // _GROUP)

    keys, entry = np.unique(unit_of // _GROUP * words + word, return_inverse=True)
    masks = aligned_zeros((len(keys), 2, _GROUP), np.uint32)
    for side, marked in enumerate((negative, True)):
        place = (entry * 2 + side) * _GROUP + unit_of % _GROUP
        np.add.at(masks.reshape(-1), place, (marked << bit).astype(np.uint32))
    edges = np.searchsorted(keys, np.arange(groups + 1) * words).tolist()
    runs = [
        (group, edges[group] + run.start, edges[group] + run.stop, run.start == 0)
        for group in range(groups)
        for run in ranges(edges[group + 1] - edges[group], _RUN)
    ]
    # A source counts if it is high under +1 or low under −1, which adds 1 for each −1 to the sum.
    starts = np.zeros(groups * _GROUP, np.int32)
    starts[: len(units)] = [
        -min(max(unit.threshold + unit.weights.count(-1), 0), len(unit.weights) + 1)
        for unit in units
    ]
    return PopcountLayer(
        first,
        words,
        writes,
        (keys % words).astype(np.int64),
        masks,
        np.array(runs, np.int64),
        starts,
    )


@cache
def _compiled(target: jit.Processor) -> jit.MachineCode:
    return jit.compile_modules([assembly()], ["layer"], target)


def assembly() -> str:
    """The kernel, in LLVM assembly. No loop is empty, and rows go four at a time."""
    ints, octets = f"<{_GROUP} x i32>", f"<{4 * _GROUP} x i8>"

    def each_row(text: str) -> str:
        return "".join(text.replace("#", str(row)) for row in range(ROWS_TOGETHER))

    find_rows = each_row("""
      %row# = add i64 %rows_done, #
      %offset# = mul i64 %row#, %words
      %packed# = getelementptr i32, ptr %packed, i64 %offset#""")
    keep_tallies = each_row(f"""
      %tally# = phi {octets} [zeroinitializer, %rows], [%tally#.next, %entries]""")
    tally_word = each_row(f"""
      %word#.at = getelementptr i32, ptr %packed#, i64 %place
      %word# = load <1 x i32>, ptr %word#.at
      %spread# = shufflevector <1 x i32> %word#, <1 x i32> poison, {ints} zeroinitializer
      %signed# = xor {ints} %spread#, %negative
      %agreeing# = and {ints} %signed#, %used
      %bytes# = bitcast {ints} %agreeing# to {octets}
      %ones# = call {octets} @llvm.ctpop.v{4 * _GROUP}i8({octets} %bytes#)
      %tally#.next = add {octets} %tally#, %ones#""")
    add_up_and_fire = each_row(f"""
      %four# = bitcast {octets} %tally#.next to <{2 * _GROUP} x i16>
      %even# = and <{2 * _GROUP} x i16> %four#, splat (i16 255)
      %odd# = lshr <{2 * _GROUP} x i16> %four#, splat (i16 8)
      %pairs# = add <{2 * _GROUP} x i16> %even#, %odd#
      %two# = bitcast <{2 * _GROUP} x i16> %pairs# to {ints}
      %low# = and {ints} %two#, splat (i32 65535)
      %high# = lshr {ints} %two#, splat (i32 16)
      %found# = add {ints} %low#, %high#
      %count#.at = getelementptr {ints}, ptr %counts, i64 %row#
      %before#.at = select i1 %fresh, ptr %start.at, ptr %count#.at
      %before# = load {ints}, ptr %before#.at, align 4
      %count# = add {ints} %before#, %found#
      store {ints} %count#, ptr %count#.at, align 4
      %fires# = icmp sge {ints} %count#, zeroinitializer
      %result# = zext <{_GROUP} x i1> %fires# to <{_GROUP} x i8>
      %line# = mul i64 %row#, %stride
      %result#.at = getelementptr i8, ptr %columns, i64 %line#
      store <{_GROUP} x i8> %result#, ptr %result#.at, align 1""")

    def repeat(counter: str, step: int, end: str, again: str, after: str) -> str:
        return f"""
      {counter}.next = add i64 {counter}, {step}
      {counter}.more = icmp ult i64 {counter}.next, {end}
      br i1 {counter}.more, label {again}, label {after}"""

    def field(name: str, position: int) -> str:
        return f"""
      {name}.field = getelementptr [4 x i64], ptr %runs, i64 %run, i64 {position}
      {name} = load i64, ptr {name}.field"""

    return f"""
    define void @layer(
      ptr %sources, ptr %results, i64 %stride, i64 %row_count, i64 %words, ptr %packed, ptr %counts,
      ptr %places, ptr %masks, ptr %starts, ptr %runs, i64 %run_count
    ) nounwind {{
    begin:
      br label %pack_row
    pack_row:
      %row = phi i64 [0, %begin], [%row.next, %packed_row]
      %line = mul i64 %row, %stride
      %offset = mul i64 %row, %words
      %from = getelementptr i8, ptr %sources, i64 %line
      %to = getelementptr i32, ptr %packed, i64 %offset
      br label %pack_word
    pack_word:
      %word = phi i64 [0, %pack_row], [%word.next, %pack_word]
      %bytes.at = getelementptr <{_WORD} x i8>, ptr %from, i64 %word
      %bytes = load <{_WORD} x i8>, ptr %bytes.at, align 1
      %high = icmp sgt <{_WORD} x i8> %bytes, zeroinitializer
      %bits = bitcast <{_WORD} x i1> %high to i32
      %bits.at = getelementptr i32, ptr %to, i64 %word
      store i32 %bits, ptr %bits.at
      {repeat("%word", 1, "%words", "%pack_word", "%packed_row")}
    packed_row:
      {repeat("%row", 1, "%row_count", "%pack_row", "%start_run")}
    start_run:
      %run = phi i64 [0, %packed_row], [%run.next, %end_run]
      {field("%group", 0)}{field("%first", 1)}{field("%end", 2)}{field("%opens", 3)}
      %fresh = icmp ne i64 %opens, 0
      %start.at = getelementptr {ints}, ptr %starts, i64 %group
      %columns = getelementptr <{_GROUP} x i8>, ptr %results, i64 %group
      br label %rows
    rows:
      %rows_done = phi i64 [0, %start_run], [%rows_done.next, %fire]
      {find_rows}
      br label %entries
    entries:
      %entry = phi i64 [%first, %rows], [%entry.next, %entries]
      {keep_tallies}
      %place.at = getelementptr i64, ptr %places, i64 %entry
      %place = load i64, ptr %place.at
      %negative.at = getelementptr [2 x {ints}], ptr %masks, i64 %entry, i64 0
      %negative = load {ints}, ptr %negative.at, align 4
      %used.at = getelementptr {ints}, ptr %negative.at, i64 1
      %used = load {ints}, ptr %used.at, align 4
      {tally_word}
      {repeat("%entry", 1, "%end", "%entries", "%fire")}
    fire:
      {add_up_and_fire}
      {repeat("%rows_done", ROWS_TOGETHER, "%row_count", "%rows", "%end_run")}
    end_run:
      {repeat("%run", 1, "%run_count", "%start_run", "%done")}
    done:
      ret void
    }}
    """
