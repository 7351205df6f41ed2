"""Every size limit, once. docs/limits.md lists them for users."""

from perceptron_net.errors import LimitError, Location

FILE_BYTES = 1 << 30

# Circuits, with their parts expanded.
UNITS = 1_200_000
WIRES = 12_000_000
PORT_BITS = 1_200_000
BUS_WIDTH = 65_536
PART_NESTING = 32

# YAML documents.
YAML_NESTING = 64
ALIASED_VALUES = 30_000_000

# Numbers. The widest bus fits, written in decimal.
DIGITS = 20_000
EXPONENT = 20_000

# Inputs that are swept exhaustively.
TABLE_INPUTS = 28
COUNT_INPUTS = 44
SAMPLES = 1 << 60

# Generated circuits whose weights grow with their width, and equations.
ADDER_BITS = 512
MULTIPLIER_BITS = 64
EXPRESSION_LENGTH = 100_000

# Signals times rows in a study of tolerance.
TOLERANCE_VALUES = 1 << 29

# Boolean cells in the lowered form of a circuit.
CELLS = 20_000_000


def require(amount: int, limit: int, what: str, at: Location | None = None, fix: str = "") -> None:
    """Refuse an `amount` of `what` (a plural, such as "units") that is past its limit."""
    if amount > limit:
        shown = f"{amount:,}" if amount < 10**24 else f"about 2^{amount.bit_length() - 1}"
        raise LimitError(f"too many {what}: {shown}, and the limit is {limit:,}. {fix}".strip(), at)
