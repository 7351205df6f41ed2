"""Finding the nodes that some roots depend on, in any network whose nodes are numbered."""

from collections.abc import Callable, Iterable


def depth_first(
    roots: Iterable[int], first: int, sources: Callable[[int], Iterable[int]]
) -> list[int]:
    """The needed nodes from `first` up, each soon after its sources, so that few are alive at once.

    Roots, and each node's sources, are visited from the last back.
    """
    seen, order, pending = set(range(first)), [], list(roots)
    while pending:
        node = pending.pop()
        if node < 0:
            order.append(~node)
        elif node not in seen:
            seen.add(node)
            pending += (~node, *sources(node))
    return order
