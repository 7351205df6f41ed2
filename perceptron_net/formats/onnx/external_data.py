"""Tensors that are stored in files beside the model."""

import os
from dataclasses import dataclass, field
from pathlib import PureWindowsPath

import onnx

from perceptron_net import files
from perceptron_net.errors import FormatError, Location, quoted


@dataclass(frozen=True)
class ExternalData:
    """Reads each file once, and only from the folder of the model at `path`."""

    path: str
    at: Location
    contents: dict[str, bytes] = field(default_factory=dict)

    def read(self, tensor: onnx.TensorProto) -> bytes:
        entries = {entry.key: entry.value for entry in tensor.external_data}
        name, what = entries.get("location", ""), f"the data of tensor {quoted(tensor.name)}"
        if name not in self.contents:
            spelt = PureWindowsPath(name)  # It splits at either kind of slash.
            outside = FormatError(
                f"{what} is in {quoted(name)}, but is read only from the model's folder.", self.at
            )
            if spelt.anchor or ".." in spelt.parts:
                raise outside
            found = files.named(name, self.path, self.at)
            # A download cache may link both the model and its data to one other folder.
            homes = (os.path.dirname(self.path), os.path.dirname(os.path.realpath(self.path)))
            folders = tuple(os.path.join(os.path.realpath(home), "") for home in homes)
            if not os.path.realpath(found).startswith(folders):
                raise outside
            self.contents[name] = files.read_bytes(found)
        content, start = self.contents[name], int(entries.get("offset", 0))
        end = start + int(entries["length"]) if "length" in entries else len(content)
        if not 0 <= start <= end <= len(content):
            raise FormatError(f"{what} is past the end of {quoted(name)}. Truncated?", self.at)
        return content[start:end]
