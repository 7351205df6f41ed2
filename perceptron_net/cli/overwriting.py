"""Keeping a command from writing its result over a file that it reads."""

import os
from collections.abc import Mapping

from perceptron_net.errors import OptionError, quoted


def refuse_overwriting(read: Mapping[str, str | None], written: Mapping[str, str | None]) -> None:
    """Each maps the name of an argument or option to its path, if it was given."""
    roles = {
        os.path.realpath(path): role for role, path in read.items() if path and os.path.isfile(path)
    }
    for role, path in written.items():
        if path and (other := roles.setdefault(os.path.realpath(path), role)) != role:
            raise OptionError(f"{role} would overwrite {other}, {quoted(path)}. Name another file.")
