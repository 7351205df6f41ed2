"""pnet check"""

import sys
from typing import TYPE_CHECKING, Any

import click

from perceptron_net.circuit.model import summary
from perceptron_net.cli.options import CIRCUIT, json_option, output_option
from perceptron_net.cli.output import note, progress_bar, report, report_json
from perceptron_net.cli.proof_options import comparison_options, coverage
from perceptron_net.cli.table_options import column_options, reading_options
from perceptron_net.errors import OptionError, for_terminal, plural

if TYPE_CHECKING:
    from perceptron_net.analysis.check import Check
    from perceptron_net.formats.specification import Specification


@click.command("check")
@click.argument("sources", metavar="CIRCUIT...", type=CIRCUIT, nargs=-1, required=True)
@click.option("--against", type=CIRCUIT, metavar="REF", help="A circuit or table to equal.")
@click.option("--max-units", type=click.IntRange(min=0), metavar="N", help="The most units.")
@click.option("--explicit", is_flag=True, help="Refuse `gate:`, and `use:` from outside the file.")
@click.option(
    "--parts", type=click.Path(exists=True, file_okay=False), metavar="DIR",
    help="A folder of parts that marked files may use.",
)  # fmt: skip
@comparison_options
@column_options
@reading_options
@json_option
@output_option
def command(
    sources: tuple[str, ...],
    against: str | None,
    max_units: int | None,
    explicit: bool,
    parts: str | None,
    comparison: dict[str, Any],
    choice: dict[str, Any],
    reading: dict[str, Any],
    as_json: bool,
    output: str | None,
) -> None:
    """Validate circuits, run their `expect` rows, and point out unused and constant units.

    Each file is judged on its own, and the exit status is the highest of theirs. The options for
    ports and tables apply to the comparison with REF.

    \b
    Examples:
      pnet check half_adder xor
      pnet check *.yaml --against xor --max-units 3 --explicit
    """
    from perceptron_net.analysis.check import check
    from perceptron_net.analysis.reference import load_reference
    from perceptron_net.formats.registry import is_table
    from perceptron_net.logic.lowering import require_bits

    reference = None
    if against is not None:
        reference = load_reference(
            against, sources, parts=parts, reading=reading, choice=choice, note=note
        )
        require_bits(reference.circuit, "a proof")
        if is_table(against) or reference.care:
            note(_as_read(against, reference, table=is_table(against)))
    elif choice or reading or any(value for key, value in comparison.items() if key != "timeout"):
        raise OptionError("the options for ports and tables need --against REF.")
    checks = []
    with progress_bar("Checking") as progress:
        for source in sources:
            checks.append(
                check(
                    source,
                    against=reference,
                    max_units=max_units,
                    explicit=explicit,
                    parts=parts,
                    **comparison,
                )
            )
            progress(len(checks), len(sources))
    if as_json:
        report_json({"files": checks}, output)
    else:
        report("\n".join(_text(verdict, against) for verdict in checks), output)
    sys.exit(max(verdict.status for verdict in checks))


def _as_read(path: str, reference: "Specification", *, table: bool) -> str:
    """How a table was understood, since every file's verdict rests on that."""
    circuit = reference.circuit
    text = f"{path} is read as ({summary(circuit.inputs)}) -> ({summary(circuit.outputs)})"
    text += "; --target chooses other outputs." if table else "."
    if reference.rows is not None:
        text += f"\n{coverage(path, reference.rows, 1 << len(circuit.input_names))}"
    return text


def _text(verdict: "Check", against: str | None) -> str:
    word = "UNDECIDED" if verdict.status == 3 else "FAILED"
    if verdict.ok:
        word = f"ok, {plural(verdict.rows_checked, 'expect row')}"
        word += f", equal to {against}" if verdict.equivalent else ""
    return "\n".join([for_terminal(f"{verdict.path}: {word}"), *verdict.problems]).replace(
        "\n", "\n  "
    )
