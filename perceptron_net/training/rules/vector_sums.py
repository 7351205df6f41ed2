"""Finding the next mistake among several rows at once, with vector instructions.

Row by row, every mistake is a branch that the processor guessed wrongly. Here the first mistake of
a block is a number to be worked out, and no branch at all.
"""

from functools import partial
from typing import Any

from perceptron_net.numeric.loops import inlined
from perceptron_net.training.rules.walk import ENDLESS

BLOCK = 8
LEAST_WIDTH = 4  # A row must fill a vector of 256 bits: this many in float64, or 8 in float32.


def _write(code: Any, arrays: list[Any], numbers: list[Any], check: Any) -> Any:
    """`surely_right`, through llvmlite's builder."""
    from llvmlite import ir
    from numba.core.cgutils import alloca_once_value, for_range_slice

    (rows, labels, weights), (bias, bound, row) = arrays, numbers
    real, index, int32 = bound.type, row.type, ir.IntType(32)
    lanes, endless = (8, 1e38) if real == ir.FloatType() else (4, ENDLESS)
    vector, width = ir.VectorType(real, lanes), code.extract_value(rows.shape, 1)

    def pick(a: Any, b: Any, places: Any) -> Any:
        return code.shuffle_vector(a, b, ir.VectorType(int32, lanes)(list(places)))

    def spread(number: Any) -> Any:
        one = code.insert_element(ir.VectorType(number.type, 1)(None), number, int32(0))
        return pick(one, one, [0] * lanes)

    def load(array: Any, start: Any) -> Any:
        check(array, start)
        check(array, code.add(start, index(lanes - 1)))
        stored = ir.VectorType(item := array.data.type.pointee, lanes)
        address = code.bitcast(code.gep(array.data, [start]), stored.as_pointer())
        values = code.load(address, align=1)
        return (code.sitofp if isinstance(item, ir.IntType) else code.fpext)(values, vector)

    def products(factors: Any, column: Any) -> list[Any]:
        return [
            code.fmul(factors, load(rows, code.add(start, column)), flags=["contract"])
            for start in starts
        ]

    starts = [code.mul(code.add(row, index(n)), width) for n in range(BLOCK)]
    # The last vector ends where the row does, so it may overlap the one before.
    last = code.sub(width, index(lanes))
    overlap = spread(code.trunc(code.and_(code.neg(width), index(lanes - 1)), int32))
    fresh = code.icmp_signed(">=", overlap.type(list(range(lanes))), overlap)
    factors = code.select(fresh, load(weights, last), vector(None))
    totals = [alloca_once_value(code, product) for product in products(factors, last)]
    with for_range_slice(code, index(0), last, index(lanes)) as (column, _):
        for total, product in zip(totals, products(load(weights, column), column), strict=True):
            code.store(code.fadd(code.load(total), product, flags=["contract"]), total)

    # Each round halves the number of vectors, until lane n holds the sum of row n.
    sums = [code.load(total) for total in totals]
    for size in (1, 2, 4)[: lanes.bit_length() - 1]:
        kept = [n + lanes * bool(n & size) for n in range(lanes)]
        moved = [(n ^ size) + lanes * bool(n & size) for n in range(lanes)]
        sums = [
            code.fadd(pick(a, b, kept), pick(a, b, moved))
            for a, b in zip(sums[::2], sums[1::2], strict=True)
        ]
    right = index(0)
    for first, total in zip(range(0, BLOCK, lanes), sums, strict=True):
        signs = load(labels, code.add(row, index(first)))
        margins = code.fmul(code.fadd(total, spread(bias)), signs)
        above = code.fcmp_ordered(">", margins, spread(bound))
        finite = code.fcmp_ordered("<", margins, spread(real(endless)))
        bits = code.bitcast(code.and_(above, finite), ir.IntType(lanes))
        right = code.or_(right, code.shl(code.zext(bits, index), index(first)))
    return code.cttz(code.not_(right), ir.IntType(1)(1))


@partial(inlined, write=_write)
def surely_right(rows: Any, labels: Any, weights: Any, bias: Any, bound: Any, row: int) -> int:
    """How many rows from this one, up to `BLOCK`, are known to have y(w·x + b) over `bound`.

    The sums are floats of the same size as `bound`. Plain Python would gain nothing by looking
    ahead, so it knows of none.
    """
    return 0
