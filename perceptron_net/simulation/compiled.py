"""The compiled evaluator: a row in every bit of the processor's widest vectors."""

from dataclasses import dataclass

import numpy as np

from perceptron_net.numeric.signs import Array
from perceptron_net.simulation import codegen, jit
from perceptron_net.simulation.listing import Patterns
from perceptron_net.simulation.packing import aligned_zeros
from perceptron_net.simulation.program import Program

_INTERPRETED_VECTORS = 4
_STAGES_IN_A_MODULE = 10
_PROGRAMS_KEPT = 4


@dataclass(frozen=True, eq=False)
class CompiledProgram:
    """A program with the machine code that runs it."""

    program: Program
    stages: jit.MachineCode
    target: jit.Processor
    vectors: int  # In a slot.

    @property
    def words(self) -> int:
        """The words in a slot."""
        return self.vectors * self.target.vector_words

    def run(self, inputs: Array) -> Array:
        """(outputs, n) words for (inputs, n) words."""
        length = inputs.shape[1]
        blocks = -(-length // self.words)
        if spare := blocks * self.words - length:
            inputs = np.pad(inputs, ((0, 0), (0, spare)))
        outputs = np.empty((len(self.program.outputs), blocks * self.words), np.uint64)
        driver = jit.compiled(codegen.transfer, "drive", self.target, self.words)
        self._drive(driver, 0, blocks, np.ascontiguousarray(inputs, np.uint64), outputs)
        return outputs[:, :length]

    def count(self, patterns: Patterns, start: int, stop: int) -> list[int]:
        """How often each output is high in rows `start`, a multiple of 64, to `stop`."""
        shape = self.words, self.vectors
        driver = jit.compiled(codegen.tally, "drive", self.target, *shape, patterns.random)
        sink = aligned_zeros((self.words + len(self.program.outputs) * self.target.vector_words,))
        mask, counts = sink[: self.words], sink[self.words :].reshape(-1, self.target.vector_words)
        blocks, rest = divmod(stop - start, 64 * self.words)
        mask[:] = ~np.uint64(0)
        self._drive(driver, start // 64, blocks, patterns.keys, sink)
        if rest:
            mask[:] = np.frombuffer(((1 << rest) - 1).to_bytes(8 * self.words, "little"), "<u8")
            self._drive(driver, start // 64 + blocks * self.words, 1, patterns.keys, sink)
        ones = zip(counts.sum(axis=1).tolist(), self.program.outputs.tolist(), strict=True)
        return [stop - start - high if literal & 1 else high for high, literal in ones]

    def _drive(
        self, driver: jit.MachineCode, start: int, blocks: int, source: Array, sink: Array
    ) -> None:
        program = self.program
        if len(source) != program.inputs:  # The machine code would read past its end.
            raise AssertionError(
                f"a bug gave {len(source)} inputs to a program of {program.inputs}"
            )
        slots = aligned_zeros((program.slots, self.words))
        stages = np.array(self.stages.addresses, np.uintp)
        driver.call(
            slots.ctypes.data, program.steps.ctypes.data, len(program.steps),
            stages.ctypes.data, len(stages),
            program.inputs, program.outputs.ctypes.data, len(program.outputs),
            start, blocks, source.ctypes.data, sink.ctypes.data,
        )  # fmt: skip


def interpreted(program: Program) -> CompiledProgram:
    """A kernel that is ready at once, for a program of plain cells."""
    target = jit.host()
    words = _INTERPRETED_VECTORS * target.vector_words
    stages = jit.compiled(codegen.interpreter, "interpret", target, words)
    return CompiledProgram(program, stages, target, _INTERPRETED_VECTORS)


def unrolled(program: Program) -> CompiledProgram:
    """A kernel with the program written out: several times faster, once it is compiled."""
    target = jit.host()
    # One vector short of 256 bytes, so that the slots spread over all of the cache's sets.
    vectors = 32 // target.vector_words - 1
    stages = written_out(program, vectors * target.vector_words, vectors, target.registers)
    return CompiledProgram(program, stages, target, vectors)


_unrolled: dict[tuple[bytes, jit.Processor, int, int], jit.MachineCode] = {}


def written_out(program: Program, words: int, vectors: int, registers: int) -> jit.MachineCode:
    """The program's stages, for slots of so many `words` in so many `vectors`."""
    target = jit.host()
    key = (program.digest, target, words, vectors)
    with jit.COMPILING:
        if key not in _unrolled:
            stages = codegen.unrolled(program, words, vectors, registers)
            starts = range(0, len(stages), _STAGES_IN_A_MODULE)
            modules = ("".join(stages[start : start + _STAGES_IN_A_MODULE]) for start in starts)
            names = [f"stage{number}" for number in range(len(stages))]
            _unrolled[key] = jit.compile_modules(modules, names, target)
            if len(_unrolled) > _PROGRAMS_KEPT:
                del _unrolled[next(iter(_unrolled))]
        return _unrolled[key]
