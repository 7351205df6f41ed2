"""The options that set a learning rule going, which `train` and `worksheet` share."""

from functools import reduce

import click

from perceptron_net.cli.command import heading
from perceptron_net.cli.options import Decorator
from perceptron_net.cli.table_options import categorical_option, column_options, reading_options
from perceptron_net.training.choices import CHOICES


def choice_option(name: str, help: str) -> Decorator:
    return click.option(
        f"--{name.replace('_', '-')}",
        type=click.Choice(CHOICES[name], case_sensitive=False),
        help=help,
    )


def _together(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


rule_options = _together(
    choice_option("rule", "How to learn.  [default: primal, or dual if features outnumber rows]"),
    click.option(
        "--rate",
        metavar="R",
        help="The learning rate η.  [default: 1; delta: a safe one; winnow: 2]",
    ),
)

run_options = _together(
    click.option(
        "--start",
        metavar="zero|random|W1,...,B",
        help="The first weights, or by name as x1=1,b=-1, with ; between outputs.  [default: zero]",
    ),
    click.option(
        "--order",
        metavar="|".join([*CHOICES["order"], "4,3,2,1"]),
        help="How rows are visited; batch makes one update a pass.  [default: cyclic]",
    ),
    choice_option(
        "mistake", "Update when y(w·x + b) ≤ 0, or only on a wrong answer.  [default: margin]"
    ),
    choice_option("on_tie", "What a sum of 0 answers.  [default: high]"),
    choice_option("update", "Add η·y·x with y as ±1, or η·(t − o)·x.  [default: label]"),
    click.option("--fixed-bias", is_flag=True, help="Hold the bias at its start."),
    click.option("--epochs", metavar="N", help="Stop after N passes."),
)

model_options = _together(
    heading("Beyond one line"),
    choice_option("kernel", "The kernel.  [default with --rule kernel: poly, (x·z + 1)²]"),
    click.option(
        "--degree", metavar="D", help="Of the poly kernel, or of --products.  [default: 2]"
    ),
    click.option("--gamma", metavar="G", help="The kernel's factor γ.  [default: 1]"),
    click.option("--coef0", metavar="C", help="The kernel's constant.  [default: 1]"),
    click.option("--products", is_flag=True, help="Add products of the inputs as features."),
    choice_option(
        "multiclass", "For over two classes: together, or a gate at a time.  [default: argmax]"
    ),
)

data_options = _together(
    heading("Choosing its columns"),
    click.option("--positive", metavar="LABEL", help="Train this class against the rest."),
    categorical_option,
    column_options,
    reading_options,
)
