from concurrent.futures import ThreadPoolExecutor

import pytest

from perceptron_net.parallel import run_all


def test_a_piece_that_an_executor_loses_is_run_again():
    lost = {3, 7}

    def square(piece):
        if piece in lost:
            lost.remove(piece)
            raise ValueError("the worker stopped")
        return piece * piece

    with ThreadPoolExecutor(2) as pool:
        assert list(run_all(square, range(10), executor=pool)) == [n * n for n in range(10)]
    assert not lost


def test_a_fault_in_the_work_is_still_raised():
    with ThreadPoolExecutor(2) as pool, pytest.raises(ZeroDivisionError):
        list(run_all(lambda piece: 1 / piece, [1, 0], executor=pool))
