"""A step in machine code, with a run in each bit of a word or a vector: a *lane*.

The stages are the compiled evaluator's, under a driver that feeds the state back.
"""

from dataclasses import dataclass

import numpy as np

from perceptron_net.circuit.model import Circuit
from perceptron_net.logic.cells import AND
from perceptron_net.logic.lowering import lower
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation import codegen, jit
from perceptron_net.simulation.assembly import Function
from perceptron_net.simulation.compiled import written_out
from perceptron_net.simulation.engines import plain_program
from perceptron_net.simulation.packing import aligned_zeros
from perceptron_net.simulation.program import Program, schedule_instructions

_SCALAR_REGISTERS = 13
_DRIVER = (
    "ptr %slots, ptr %steps, i64 %count, ptr %stages, i64 %stage_count, i64 %length, "
    "ptr %source, ptr %inputs, i64 %input_bytes, ptr %sink, ptr %outputs, i64 %output_bytes, "
    "ptr %next, ptr %state, i64 %state_bytes"
)


@dataclass(frozen=True, eq=False)
class Kernel:
    """A step's program, whose outputs and then next state end in its last slots, in order."""

    program: Program
    stages: jit.MachineCode
    target: jit.Processor
    words: int  # In a slot.

    def drive(self, state: Array, source: Array, sink: Array) -> Array:
        """The state after the steps of `source`, whose outputs go to `sink`.

        The state is (bits, words), and the others are (steps, bits, words).
        """
        program, bits = self.program, len(state)
        shapes = (
            (len(source), program.inputs - bits, self.words),
            (len(source), len(program.outputs) - bits, self.words),
        )
        for array, shape in zip((source, sink), shapes, strict=True):
            if array.shape != shape or array.dtype != np.uint64 or not array.flags.c_contiguous:
                raise AssertionError(f"a bug gave {array.shape} to machine code for {shape}")
        slots = aligned_zeros((program.slots, self.words))
        inputs, current = np.split(slots[1 : 1 + program.inputs], [source.shape[1]])
        outputs, following = np.split(slots[-len(program.outputs) :], [sink.shape[1]])
        following[:] = state
        stages = np.array(self.stages.addresses, np.uintp)
        jit.compiled(_driver, "drive", self.target).call(
            slots.ctypes.data, program.steps.ctypes.data, len(program.steps),
            stages.ctypes.data, len(stages), len(source),
            source.ctypes.data, inputs.ctypes.data, inputs.nbytes,
            sink.ctypes.data, outputs.ctypes.data, outputs.nbytes,
            following.ctypes.data, current.ctypes.data, current.nbytes,
        )  # fmt: skip
        return following


def interpreted(step: Circuit, words: int) -> Kernel:
    """A kernel that is ready at once."""
    target = jit.host()
    stages = jit.compiled(codegen.interpreter, "interpret", target, words)
    return Kernel(_results_last(plain_program(step)), stages, target, words)


def unrolled(step: Circuit, words: int) -> Kernel:
    """A kernel with the step written out: several times faster, once it is compiled."""
    target, lowered = jit.host(), lower(step)
    ternary = target.ternary and words > 1
    program = _results_last(schedule_instructions(lowered.cells, lowered.outputs, ternary=ternary))
    registers = target.registers if words > 1 else _SCALAR_REGISTERS
    return Kernel(program, written_out(program, words, 1, registers), target, words)


def _results_last(program: Program) -> Program:
    """Copy each result to a new slot as soon as it is made, while it is still in a register."""
    steps, literals = program.steps, program.outputs
    made = np.zeros(
        program.slots, np.intp
    )  # How many steps it takes to give a slot its last value.
    np.maximum.at(made, steps[:, 1], np.arange(1, len(steps) + 1))
    slots = program.slots + np.arange(len(literals), dtype=np.int32)
    copies = np.column_stack(np.broadcast_arrays(AND, slots, literals, literals, 0))
    steps = np.ascontiguousarray(np.insert(steps, made[literals >> 1], copies, axis=0))
    return Program(program.inputs, program.slots + len(slots), steps, 2 * slots)


def _driver() -> str:
    code = Function("drive", _DRIVER, 1)

    def copy(to: str, source: str, size: str) -> None:
        code.lines.append(
            f"call void @llvm.memcpy.p0.p0.i64(ptr {to}, ptr {source}, i64 {size}, i1 0)"
        )

    with code.loop("%length") as step:

        def row(base: str, size: str) -> str:
            offset = code.emit(f"mul i64 {step}, {size}")
            return code.emit(f"getelementptr i8, ptr {base}, i64 {offset}")

        copy("%inputs", row("%source", "%input_bytes"), "%input_bytes")
        copy("%state", "%next", "%state_bytes")
        codegen.run_stages(code)
        copy(row("%sink", "%output_bytes"), "%outputs", "%output_bytes")
    return code.text()
