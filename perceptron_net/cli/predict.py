"""pnet predict"""

from typing import Any

import click

from perceptron_net.cli.command import subcommand
from perceptron_net.cli.options import CIRCUIT, input_bits_option, json_option, output_option
from perceptron_net.cli.output import destination, note, report_json
from perceptron_net.cli.table_options import reading_options
from perceptron_net.errors import plural


@subcommand("predict")
@click.argument("model", type=CIRCUIT, metavar="MODEL")
@click.argument("data", type=click.Path())
@click.option("--scores", is_flag=True, help="Add each class's score: a probability, if learned.")
@click.option("--id", "id_column", metavar="COLUMN", help="Copy this column of DATA to the output.")
@json_option
@output_option
@reading_options
@input_bits_option
def command(
    model: str,
    data: str,
    reading: dict[str, Any],
    scores: bool,
    id_column: str | None,
    as_json: bool,
    output: str | None,
    input_bits: Any,
) -> None:
    """Label the rows of DATA with a saved model or a circuit.

    The labels come as CSV, a line for each row. If DATA has the target columns too, the accuracy
    follows on standard error.

    \b
    Example:
      pnet train examples/data/xor.csv --rule kernel --model xor.json
      pnet predict xor.json examples/data/xor.csv
    """
    from perceptron_net.api.models import load_predictor, predict
    from perceptron_net.api.sources import check_input_bits
    from perceptron_net.api.tables import read_table
    from perceptron_net.datasets.dataset import percent
    from perceptron_net.datasets.schema import spelt
    from perceptron_net.tables.writing.plain import format_rows

    check_input_bits(input_bits, [model])
    table = read_table(data, **reading, note=note)
    source = load_predictor(model, input_bits, note)
    found = predict(source, table, scores=scores, id=id_column, note=note)
    if as_json:
        report_json(found, output)
        return
    labels = found.predictions.astype(str) if found.predictions.dtype == bool else found.predictions
    names, rows = found.targets, labels.reshape(len(found.rows), -1).tolist()
    if found.scores is not None:
        several = len(found.targets) > 1
        names += tuple(f"score_{f'{t}=' * several}{spelt(label)}" for t, label in found.classes)
        rows = [[*row, *own] for row, own in zip(rows, found.scores.tolist(), strict=True)]
    if id_column is not None and found.ids is not None:
        names = (id_column, *names)
        rows = [[own, *row] for own, row in zip(found.ids.tolist(), rows, strict=True)]
    # A row with don't-cares has a line for each input that it covers, and a skipped row has none.
    if len(rows) != len(table) or (found.rows != table.row_numbers).any():
        names = ("row", *names)
        rows = [[number, *row] for number, row in zip(found.rows.tolist(), rows, strict=True)]
    with destination(output) as stream:
        stream.write(format_rows(names, rows, "csv").encode())
    if found.accuracy is not None:
        note(f"Accuracy: {percent(found.accuracy)} of {plural(found.labelled, 'row')}.")
