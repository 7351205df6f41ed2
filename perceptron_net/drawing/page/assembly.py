"""Joining the scripts, styles and data of a page into one file that needs nothing else.

The folders beside this file hold them: `common`, and one for each kind of page. A page's scripts
share one scope, and `page.js` comes last to start them.
"""

import json
from collections.abc import Mapping
from html import escape
from importlib.resources import files
from string import Template

from perceptron_net.drawing.labels import short_name


def assemble(
    kind: str, title: str, description: str, data: Mapping[str, object], **markup: str
) -> str:
    """The page from the folder `kind`, whose `main.html` has a place for each piece of `markup`."""
    common, own = (files(__package__) / folder for folder in ("common", kind))

    def joined(suffix: str) -> str:
        found = [
            file
            for folder in (common, own)
            for file in sorted(folder.iterdir(), key=lambda f: (f.name == "page.js", f.name))
            if file.name.endswith(suffix)
        ]
        return "\n".join(file.read_text(encoding="utf-8") for file in found)

    return Template((common / "frame.html").read_text(encoding="utf-8")).substitute(
        title=escape(short_name(title)),
        description=escape(description),
        styles=joined(".css"),
        main=Template((own / "main.html").read_text(encoding="utf-8")).substitute(markup),
        # With no < in it, no name can close the element that holds it.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        script=joined(".js"),
    )
