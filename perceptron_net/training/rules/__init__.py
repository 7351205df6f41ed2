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
}


def rule_named(name: str) -> "Rule":
    return cast("Rule", import_module(f"{__name__}.{MODULES[name]}").RULE)
