"""What every command shares: options under headings, and lists of NAME=VALUE."""

import os
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any, TypeVar

import click

from perceptron_net.errors import COMMAND

_Function = TypeVar("_Function", bound=Callable[..., Any])

ASSIGNMENTS = "NAME=VALUE..."
"""The metavar of an option that takes every such word after it, as in `--set a=1 b=0`."""


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = {flag: p for p in self.params if isinstance(p, click.Option) for flag in p.opts}
        words, rest, collecting = [], iter(args), None
        for word in rest:
            if word == "--":
                words += [word, *rest]
            elif word.startswith("-"):
                flag, equals, _ = word.partition("=")
                words.append(word)
                if option := options.get(flag):
                    words += [] if option.is_flag or equals else islice(rest, 1)
                    collecting = flag if option.metavar == ASSIGNMENTS else collecting
            elif collecting and "=" in word and not os.path.exists(word):
                words += [collecting, word]
            else:
                words.append(word)
        return super().parse_args(ctx, words)

    def invoke(self, ctx: click.Context) -> Any:
        token = COMMAND.set(self.name)
        try:
            return super().invoke(ctx)
        finally:
            COMMAND.reset(token)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {"Options": []}
        for param in self.get_params(ctx):
            if isinstance(param, click.Option) and (record := param.get_help_record(ctx)):
                groups.setdefault(vars(param).get("heading", "Options"), []).append(record)
        for title, records in groups.items():
            with formatter.section(title):
                formatter.write_dl(records)


subcommand = partial(click.command, cls=_Command)


def heading(title: str) -> Callable[[_Function], _Function]:
    """In --help, the options from here down to the next heading stand under this one."""

    def decorate(function: _Function) -> _Function:
        for param in vars(function)["__click_params__"]:
            vars(param).setdefault("heading", title)
        return function

    return decorate
