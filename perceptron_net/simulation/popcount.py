"""A layer of units whose weights are all −1, 0 or +1, by XOR and popcount.

Each row's sources are packed into words of 32 bits. A vector holds one word of weights for each of
a group of 16 units, and the words in which a group has no weight are left out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from perceptron_net.circuit.exact_form import ExactUnit
from perceptron_net.numeric.signs import Array
from perceptron_net.parallel import ranges
from perceptron_net.simulation import jit
from perceptron_net.simulation.assembly import Function
from perceptron_net.simulation.packing import ROWS_TOGETHER, aligned_empty, aligned_zeros

_GROUP, _WORD = 16, 32
_RUN = 31  # Counts are kept in bytes, which hold those of this many words.
_PARAMETERS = (
    "ptr %sources, ptr %results, i64 %stride, i64 %row_count, i64 %words, ptr %packed, "
    "ptr %counts, ptr %places, ptr %masks, ptr %starts, ptr %runs, i64 %run_count"
)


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
        reach = max(self.first + self.words * _WORD, self.writes + len(self.starts))
        if rows % ROWS_TOGETHER or columns < reach:
            raise AssertionError("a bug gave the popcount kernel an array without its padding")
        packed = np.empty((len(values), self.words), np.uint32)
        counts = aligned_empty((len(values), _GROUP), np.int32)
        jit.compiled(_assembly, "layer", jit.host()).call(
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


def _assembly() -> str:
    """The kernel, in LLVM assembly: it packs every row, and then counts run by run."""
    code = Function("layer", _PARAMETERS, words=1)
    with code.loop("%row_count") as row:
        code.lines.append(f"""
          %line = mul i64 {row}, %stride
          %offset = mul i64 {row}, %words
          %from = getelementptr i8, ptr %sources, i64 %line
          %to = getelementptr i32, ptr %packed, i64 %offset""")
        with code.loop("%words") as word:
            code.lines.append(f"""
              %bytes.at = getelementptr <{_WORD} x i8>, ptr %from, i64 {word}
              %bytes = load <{_WORD} x i8>, ptr %bytes.at, align 1
              %high = icmp sgt <{_WORD} x i8> %bytes, zeroinitializer
              %bits = bitcast <{_WORD} x i1> %high to i32
              %bits.at = getelementptr i32, ptr %to, i64 {word}
              store i32 %bits, ptr %bits.at""")
    with code.loop("%run_count") as run:
        fields = code.emit(f"getelementptr [4 x i64], ptr %runs, i64 {run}")
        group, first, end, opens = (code.element("i64", fields, n) for n in range(4))
        code.lines.append(f"""
          %fresh = icmp ne i64 {opens}, 0
          %start.at = getelementptr <{_GROUP} x i32>, ptr %starts, i64 {group}
          %columns = getelementptr <{_GROUP} x i8>, ptr %results, i64 {group}""")
        with code.loop(code.emit(f"udiv i64 %row_count, {ROWS_TOGETHER}")) as batch:
            _count_run(code, code.emit(f"mul i64 {batch}, {ROWS_TOGETHER}"), first, end)
    return code.text()


def _count_run(code: Function, first_row: str, first: str, end: str) -> None:
    """Count entries `first` to `end`, at least one, on a few rows at once, and fire the units."""
    ints, octets = f"<{_GROUP} x i32>", f"<{4 * _GROUP} x i8>"

    def each_row(text: str) -> None:
        code.lines += (text.replace("#", str(row)) for row in range(ROWS_TOGETHER))

    each_row(f"""
      %row# = add i64 {first_row}, #
      %offset# = mul i64 %row#, %words
      %packed# = getelementptr i32, ptr %packed, i64 %offset#""")
    code.lines += ["br label %entries", "entries:"]
    each_row(f"%tally# = phi {octets} [zeroinitializer, %{code.label}], [%tally#.next, %entries]")
    code.lines.append(f"""
      %entry.now = phi i64 [{first}, %{code.label}], [%entry.next, %entries]
      %negative.at = getelementptr [2 x {ints}], ptr %masks, i64 %entry.now, i64 0
      %negative = load {ints}, ptr %negative.at, align 4
      %used.at = getelementptr {ints}, ptr %negative.at, i64 1
      %used = load {ints}, ptr %used.at, align 4""")
    place = code.element("i64", "%places", "%entry.now")
    each_row(f"""
      %word#.at = getelementptr i32, ptr %packed#, i64 {place}
      %word# = load <1 x i32>, ptr %word#.at
      %spread# = shufflevector <1 x i32> %word#, <1 x i32> poison, {ints} zeroinitializer
      %signed# = xor {ints} %spread#, %negative
      %agreeing# = and {ints} %signed#, %used
      %bytes# = bitcast {ints} %agreeing# to {octets}
      %ones# = call {octets} @llvm.ctpop.v{4 * _GROUP}i8({octets} %bytes#)
      %tally#.next = add {octets} %tally#, %ones#""")
    code.lines.append(f"""
      %entry.next = add i64 %entry.now, 1
      %more = icmp ult i64 %entry.next, {end}
      br i1 %more, label %entries, label %fire""")
    code.begin("fire")
    each_row(f"""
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
