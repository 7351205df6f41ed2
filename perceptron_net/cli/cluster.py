"""Running a command's work on a Dask cluster."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

import click

from perceptron_net.errors import MissingToolError, OptionError, quoted

_SECONDS_TO_CONNECT = 10

scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler."
)


@contextmanager
def executor_for(address: str | None) -> Iterator[Executor | None]:
    """The cluster at `address` as an executor; None, for local threads, if there is no address."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        message = '--scheduler needs Dask. In a clone, install it with: pip install ".[dask]"'
        raise MissingToolError(message) from None
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OptionError(f"no Dask scheduler answers at {quoted(address)}: {error}") from None
    with client:
        yield client.get_executor(pure=False)
