"""The learning rules. Each is a module here with a `RULE`, and is loaded when it is used."""

from importlib import import_module
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from perceptron_net.training.rules.rule import Rule

MODULES = {
    "primal": "primal",
    "dual": "dual",
    "kernel": "dual",
    "lp": "lp",
    "hebb": "hebb",
    "delta": "delta",
    "winnow": "winnow",
}
ARGMAX_MODULES = {"primal": "argmax", "dual": "dual_argmax", "kernel": "dual_argmax", "lp": "lp"}
"""The rules that can train many classes together."""


def rule_named(name: str, argmax: bool = False) -> "Rule":
    module = (ARGMAX_MODULES if argmax else MODULES)[name]
    return cast("Rule", import_module(f"{__name__}.{module}").RULE)
