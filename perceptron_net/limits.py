"""Every size limit, once. docs/limits.md lists them for users."""

from perceptron_net.errors import LimitError, Location

FILE_BYTES = 1 << 30

# Circuits, with their parts expanded.
UNITS = 1_200_000
WIRES = 25_000_000  # Comparing each pair of 43 classes over 23,328 signs takes up to 21 million.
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
PROOF_CELLS = 8_000_000  # About 1.5 GB.

# Tables of data.
TABLE_CELLS = 200_000_000
TABLE_COLUMNS = 100_000
SHEET_CELLS = 30_000_000  # From A1 to the farthest cell, since the library holds them all.
BUS_BITS = 1 << 30  # Rows times the width of one bus.
EXPANDED_BITS = 1 << 27  # Rows times inputs, once don't-cares are written out.
CUBE_PAIRS = 1 << 31  # Comparisons in search of a conflict, when there are too many to write out.

# Training.
CLASSES = 256
FEATURE_CELLS = 1 << 28  # Rows times features, once categories and products are written out.
PRODUCT_FEATURES = 100_000
MAGNITUDE = 1e100  # Sums of products of such values stay within a float.
OPTION_MAGNITUDE = 10**30
EPOCHS = 10**12
EFFORT = 10_000  # It turns a run of seconds into one of a day.
HIDDEN_UNITS = 65_536  # Training holds several floats for each unit and each row of a batch.
DEGREE = 64
WORKSHEET_LINES = 2000
WORKSHEET_WEIGHTS = 100_000

# Clocked circuits.
STEPS = 10**12
RUN_VALUES = 1 << 32  # Runs times steps times bits, in one array.
REACHABLE_STATES = 1 << 20
SEARCHED_INPUTS = 24
SEARCHED_TRANSITIONS = 1 << 28  # States times the rows of inputs.
MERGED_ROWS = 1 << 20  # The same, for a list of transitions.
LISTED_TRANSITIONS = 10_000
STATE_BITS = 30  # A state and its two marks fill 32 bits.
LISTED_ATTRACTORS = 1 << 21
LISTED_CYCLE_STATES = 1 << 18  # In all the cycles together, besides the first state of each.
HOPFIELD_UNITS = 2048  # Each is wired to all the others.

# Explanations.
EXPLAINED_TERMS = 200  # About four pages.
EXPLAINED_RULES = 40  # As many names as one can follow.
EXPLAINED_WIRES = 20_000  # Past this, the terms are not even counted.

# Netlist formats.
LUT_INPUTS = 16
TWO_LEVEL_INPUTS = 22
CUBES = 500_000
PLA_BYTES = 1 << 28
MACRO_TEXT = 30_000_000
YOSYS_SECONDS = 600
ONNX_VALUES = 50_000_000  # In all the tensors of a model, for one row.

# Pictures.
DIAGRAM_NODES = 20_000
DIAGRAM_WIRES = 60_000
LAYOUT_NODES = 1_000
LAYOUT_WIRES = 1_600
# Graphviz cuts a wire at every layer that it crosses, and its time goes with the pieces.
LAYOUT_WIRE_PIECES = 4_000
LAYOUT_SECONDS = 60
TIMING_STEPS = 1_000
TIMING_SIGNALS = 150
DRAWN_STATES = 128
DRAWN_ARROWS = 400
# The browser works out a window of the truth table at every keystroke.
PAGE_WIRES = 20_000


def require(amount: int, limit: int, what: str, at: Location | None = None, fix: str = "") -> None:
    """Refuse an `amount` of `what` (a plural, such as "units") that is past its limit."""
    if amount > limit:
        shown = f"{amount:,}" if amount < 10**24 else f"about 2^{amount.bit_length() - 1}"
        raise LimitError(f"too many {what}: {shown}, and the limit is {limit:,}. {fix}".strip(), at)
