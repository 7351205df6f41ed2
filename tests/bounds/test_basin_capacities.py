"""The walk keeps its marks above a state's 30 bits."""

from threading import Thread

import numpy as np
import pytest

from perceptron_net.dynamics import walk
from perceptron_net.dynamics.basins import basins
from perceptron_net.errors import LimitError
from perceptron_net.numeric.loops import bound_loop, run_loop
from perceptron_net.progress import silent

pytestmark = pytest.mark.bounds

COMPILED = 10**9


def test_the_last_state_and_the_largest_basin_fit():
    # The system clears only the pages that are used.
    links, weights = (np.zeros(walk.STATE + 1, np.uint32) for _ in range(2))
    first, last = walk.STATE - 2, walk.STATE + 1
    links[first:], weights[first:] = [last - 1, last - 1, last - 2], [last - 2, 1, 1]
    periods, watch = np.zeros(3, np.uint32), walk.Watch()
    run_loop(walk.drain, COMPILED, links, weights, first, last, watch)
    run_loop(walk.gather, COMPILED, links, weights, periods, first, last, watch)
    assert weights[first:].tolist() == [0, last, 0] and periods.tolist() == [0, 2, 0]


def test_one_more_state_is_refused():
    with pytest.raises(LimitError):
        basins(np.broadcast_to(np.uint32(0), walk.STATE + 2), 1, silent)


def test_a_compiled_walk_hears_that_it_should_stop():
    # State 0 is on no cycle, which `drain` would not allow, so this walk has no other end.
    links, weights, watch = np.ones(2, np.uint32), np.ones(2, np.uint32), walk.Watch()
    loop = bound_loop(walk.gather, COMPILED, links, weights, np.zeros(1, np.uint32), 0, 1, watch)
    (thread := Thread(target=loop, daemon=True)).start()
    while weights[1] and thread.is_alive():
        thread.join(0.01)
    watch.stop = 1
    thread.join(60)
    assert not weights[1] and not thread.is_alive()
