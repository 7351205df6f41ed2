"""Turning LLVM assembly into machine code in this process."""

import ctypes
import os
import re
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import llvmlite.binding as llvm

from perceptron_net.errors import OptionError, quoted

# For each width, how the names start of the x86 features that need a greater one.
_TOO_WIDE = {
    "512": "$",
    "256": "avx512|avx10|evex512",
    "128": "avx|evex|fma|f16c|vaes|vpclmul|sm|sha512|xop",
}


@dataclass(frozen=True)
class Processor:
    """A processor to generate code for."""

    triple: str
    cpu: str
    features: str

    @property
    def ternary(self) -> bool:
        """Whether any three-input function is one instruction."""
        return "+avx512f" in self.features.split(",")

    @property
    def vector_words(self) -> int:
        return 8 if self.ternary else 4 if "+avx2" in self.features.split(",") else 2

    @property
    def registers(self) -> int:
        """How many vectors can stay in registers, with room to work."""
        return 15 if self.triple.startswith("x86_64") and not self.ternary else 30

    def machine(self) -> Any:
        llvm.initialize_all_targets()
        llvm.initialize_all_asmprinters()
        # Higher levels take several times as long, and make straight-line logic no faster.
        return llvm.Target.from_triple(self.triple).create_target_machine(
            cpu=self.cpu, features=self.features, opt=1, jit=True
        )


@cache
def host() -> Processor:
    """This machine's processor, without any vectors that are wider than `PNET_VECTOR_BITS`."""
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list them on every platform; the CPU's name implies them.
        features = ""
    triple, most = llvm.get_process_triple(), os.environ.get("PNET_VECTOR_BITS") or "512"
    if most not in _TOO_WIDE:
        raise OptionError(f"PNET_VECTOR_BITS is 128, 256 or 512, not {quoted(most)}.")
    if triple.startswith("x86_64"):
        features = re.sub(rf"\+(?={_TOO_WIDE[most]})", "-", features)
    return Processor(triple, llvm.get_host_cpu_name(), features)


@dataclass(frozen=True, eq=False)
class MachineCode:
    """Functions by address, which last as long as this object."""

    addresses: list[int]
    engine: object

    def call(self, *arguments: int) -> None:
        """Run the first function. ctypes releases the interpreter lock, so threads gain."""
        ctypes.CFUNCTYPE(None, *[ctypes.c_uint64] * len(arguments))(self.addresses[0])(*arguments)


COMPILING = threading.RLock()
"""Held while compiling, so that threads which want the same code make it once."""


def compile_modules(modules: Iterable[str], names: Sequence[str], target: Processor) -> MachineCode:
    """Compile the modules one at a time, which lets Ctrl-C in, and look up the named functions."""
    with COMPILING:
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target.machine())
        for text in modules:
            engine.add_module(llvm.parse_assembly(text))
            engine.finalize_object()
        return MachineCode([engine.get_function_address(name) for name in names], engine)


def compiled(write: Callable[..., str], name: str, target: Processor, *options: int) -> MachineCode:
    """The function `name` in the assembly `write(*options)`, which is compiled only once."""
    with COMPILING:
        return _compile_once(write, name, target, *options)


@cache
def _compile_once(
    write: Callable[..., str], name: str, target: Processor, *options: int
) -> MachineCode:
    return compile_modules([write(*options)], [name], target)
