"""What we use of other libraries beyond their documented interfaces.

numba's hooks are covered in numeric/test_compiling.py.
"""

import traceback

import llvmlite.binding as llvm
from pysat.solvers import Cadical195, pysolvers


def test_cadical_can_be_called_without_its_signal_handler():
    with Cadical195(bootstrap_with=[[1, 2], [-1]]) as solver:
        solver.conf_budget(10)
        assert pysolvers.cadical195_solve_lim(solver.cadical, [], 0) == 1
        assert list(pysolvers.cadical195_model(solver.cadical)) == [-1, 2]
        assert pysolvers.cadical195_solve_lim(solver.cadical, [-2], 0) == -1


def test_cadical_gives_up_at_its_budget():
    pigeons = [[8 * pigeon + hole + 1 for hole in range(8)] for pigeon in range(9)]
    apart = [[-a[h], -b[h]] for a in pigeons for b in pigeons if a < b for h in range(8)]
    with Cadical195(bootstrap_with=pigeons + apart) as solver:
        solver.conf_budget(5)
        assert pysolvers.cadical195_solve_lim(solver.cadical, [], 0) == 0


def test_llvm_calls_back_through_the_names_that_interrupts_looks_for():
    callers = []

    def callback(*_):
        callers.append(traceback.extract_stack()[-2].name)

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    module = llvm.parse_assembly("define void @nothing() { ret void }")
    machine = llvm.Target.from_default_triple().create_target_machine()
    with llvm.create_mcjit_compiler(module, machine) as engine:
        engine.set_object_cache(callback, callback)
        engine.finalize_object()
    assert len(callers) == 2
    assert all(name.startswith("_raw_object_cache") for name in callers)
