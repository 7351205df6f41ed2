"""pnet check"""

import sys

import click

from perceptron_net.cli.options import CIRCUIT, json_option, output_option
from perceptron_net.cli.output import report, report_json
from perceptron_net.errors import plural


@click.command("check")
@click.argument("sources", metavar="CIRCUIT...", type=CIRCUIT, nargs=-1, required=True)
@json_option
@output_option
def command(sources: tuple[str, ...], as_json: bool, output: str | None) -> None:
    """Validate circuits, run their `expect` rows, and point out unused and constant units.

    \b
    Example:
      pnet check half_adder xor
    """
    from perceptron_net.analysis.check import check

    checks = [check(source) for source in sources]
    if as_json:
        report_json({"files": checks}, output)
    else:
        lines = []
        for verdict in checks:
            passed = f"ok, {plural(verdict.rows_checked, 'expect row')}"
            lines.append(f"{verdict.path}: {passed if verdict.ok else 'FAILED'}")
            lines += [f"  {problem}" for problem in verdict.problems]
        report("\n".join(lines), output)
    sys.exit(max(verdict.status for verdict in checks))
