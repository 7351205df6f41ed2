"""pnet check"""

import sys
from typing import TYPE_CHECKING, Any

import click

from perceptron_net.cli.command import heading, subcommand
from perceptron_net.cli.gradebook import class_summary, report_option, write_gradebook
from perceptron_net.cli.options import (
    CIRCUIT,
    input_bits_option,
    json_option,
    output_option,
)
from perceptron_net.cli.output import note, progress_bar, report, report_json
from perceptron_net.cli.proof_options import comparison_options, coverage, timeout_option
from perceptron_net.cli.table_options import column_options, reading_options
from perceptron_net.errors import OptionError, for_terminal, plural

if TYPE_CHECKING:
    from perceptron_net.marking.check import Check


@subcommand("check")
@click.argument("sources", metavar="CIRCUIT...", type=CIRCUIT, nargs=-1, required=True)
@click.option("--against", type=CIRCUIT, metavar="REF", help="A circuit or table to equal.")
@report_option
@json_option
@output_option
@heading("Demands")
@click.option("--max-units", type=click.IntRange(min=0), metavar="N", help="The most units.")
@click.option("--max-depth", type=click.IntRange(min=0), metavar="N", help="The most layers.")
@click.option(
    "--basis", type=click.Choice(["threshold", "nand"], case_sensitive=False), default="threshold",
    help="Any units, or only NANDs: of two inputs, or up to --max-fanin.",
)  # fmt: skip
@click.option("--max-weight", metavar="W", help="The largest size of a weight.")
@click.option(
    "--max-fanin", type=click.IntRange(min=0), metavar="N", help="The most inputs of a unit."
)
@click.option("--explicit", is_flag=True, help="Refuse `gate:`, and `use:` from outside the file.")
@click.option(
    "--on-tie", type=click.Choice(["low", "high"], case_sensitive=False),
    help="What a sum of 0 answers, for the whole class and REF. Files need not say it.",
)  # fmt: skip
@click.option(
    "--signals", type=click.Choice(["binary", "bipolar"], case_sensitive=False),
    help="Whether bits are 0 and 1, or -1 and 1, likewise.",
)  # fmt: skip
@click.option(
    "--parts", type=click.Path(exists=True, file_okay=False), metavar="DIR",
    help="A folder of parts that marked files may use.",
)  # fmt: skip
@timeout_option
@comparison_options
@column_options
@reading_options
@input_bits_option
def command(
    sources: tuple[str, ...],
    against: str | None,
    gradebook: str | None,
    pairing: dict[str, Any],
    choice: dict[str, Any],
    reading: dict[str, Any],
    as_json: bool,
    output: str | None,
    input_bits: Any,
    **options: Any,
) -> None:
    """Validate circuits, run their `expect` rows, and point out unused and constant units.

    Each file is judged on its own, and the exit status is the highest of theirs. The options for
    ports and tables apply to the comparison with REF.

    \b
    Examples:
      pnet check half_adder xor
      pnet check *.yaml --against xor --max-units 3 --explicit --report marks.csv
    """
    from perceptron_net.api.marking import check, load_exercise
    from perceptron_net.api.sources import check_input_bits
    from perceptron_net.marking.demands import Conventions
    from perceptron_net.tables.options import ColumnChoice, Reading

    check_input_bits(input_bits, [*sources, against])
    exercise = None
    if against is not None:
        table_options = Reading(**reading), ColumnChoice(**choice)
        conventions = Conventions(options["on_tie"], options["signals"])
        exercise = load_exercise(against, *table_options, conventions, input_bits, note)
        function = exercise.reference.function
        if function and function.rows is not None and not function.circuit.clocked:
            every = 1 << len(function.circuit.input_names)
            note(coverage(for_terminal(against), function.rows, every))
    elif choice or reading or any(pairing.values()):
        raise OptionError("the options for ports and tables need --against REF.")
    checks = []
    with progress_bar("Checking") as progress:
        for source in sources:
            checks.append(
                check(source, against=exercise, input_bits=input_bits, **options, **pairing)
            )
            progress(len(checks), len(sources))
    if gradebook:
        sizes = {"units": [c.units for c in checks], "depth": [c.depth for c in checks]}
        write_gradebook(gradebook, checks, sizes)
    for verdict in checks:
        if verdict.advice:
            note(f"{for_terminal(verdict.path)}: {verdict.advice}")
    if as_json:
        report_json({"files": checks}, output)
    else:
        last = [class_summary(checks)] if against and len(checks) > 1 else []
        report("\n".join([*(_text(verdict, against) for verdict in checks), *last]), output)
    sys.exit(max(verdict.status for verdict in checks))


def _text(verdict: "Check", against: str | None) -> str:
    results = ("ok", "FAILED", "not marked" if against else "FAILED", "UNDECIDED")
    words = [results[verdict.status]]
    if verdict.ok and not against:
        words.append(plural(verdict.rows_checked, "expect row"))
    if verdict.ok and verdict.equivalent:
        words.append(f"equal to {against}")
    if verdict.rows is not None:
        kind = "step" if verdict.over_time else "row"
        rows = plural(verdict.rows, f"random {kind}" if verdict.sampled else kind)
        words.append(f"{verdict.rows_right:,} of {rows} right")
    lines = [f"{verdict.path}: {', '.join(words)}"]
    if verdict.paired:
        pairs = [f"{own} as {theirs}" for own, theirs in verdict.paired.items()]
        lines.append(f"paired {', '.join(pairs[:16])}{'...' if pairs[16:] else '.'}")
    return "\n".join([*map(for_terminal, lines), *verdict.problems]).replace("\n", "\n  ")
