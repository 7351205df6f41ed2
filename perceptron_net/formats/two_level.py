"""Short sums of products for truth tables, by Minato and Morreale's method.

A truth table is an integer. Bit r is the value on row r, in which the first input is highest.
"""

from perceptron_net import limits
from perceptron_net.errors import Location


def irredundant_cubes(table: int, inputs: int, at: Location | None = None) -> list[str]:
    """Cubes that cover just the table's ones, none of which can be dropped or widened."""
    cubes: list[str] = []

    def cover(least: int, most: int, left: int, prefix: str) -> int:
        """Add cubes for some function between `least` and `most`, and return that function."""
        if not least:
            return 0
        if most.bit_count() == 1 << left:
            cubes.append(prefix + "-" * left)
            limits.require(len(cubes), limits.CUBES, "cubes in a sum of products", at)
            return most
        half = 1 << left - 1
        mask = (1 << half) - 1
        least0, least1, most0, most1 = least & mask, least >> half, most & mask, most >> half
        low = cover(least0 & ~most1, most0, left - 1, prefix + "0")
        high = cover(least1 & ~most0, most1, left - 1, prefix + "1")
        both = cover(least0 & ~low | least1 & ~high, most0 & most1, left - 1, prefix + "-")
        return (high | both) << half | low | both

    cover(table, table, inputs, "")
    return cubes
