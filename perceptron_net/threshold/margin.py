"""The best margin that any plane through the origin has on given rows."""

import numpy as np

from perceptron_net.numeric.signs import Array


def best_margin(cone: Array) -> float | None:
    """The largest γ for which a unit vector v has v·z ≥ γ on every row z of `cone`.

    It is the distance from the origin to the rows' convex hull, found by Wolfe's method. The
    result is None unless a vector attains it to six digits, as when no vector is above 0 on all.
    """
    if cone.shape[1] > len(cone):
        cone = np.linalg.qr(cone.T).R.T  # The same lengths and angles in fewer columns.
    corners, shares = np.array([np.einsum("ij,ij->i", cone, cone).argmin()]), np.ones(1)
    for _ in range(50 * cone.shape[1] + 50):
        # The direction of the nearest point, from equations that stay accurate as it nears 0.
        vector = np.linalg.lstsq(cone[corners], np.ones(len(corners)))[0]
        margins = cone @ vector
        worst = int(margins.argmin())
        if margins[worst] > 1 - 1e-10 or worst in corners or len(corners) > cone.shape[1]:
            break
        corners, shares = _nearest(cone, np.append(corners, worst), np.append(shares, 0))
    if not margins[worst] > 1 - 1e-6:
        return None
    return float(1 / np.linalg.norm(vector))


def _nearest(cone: Array, corners: Array, shares: Array) -> tuple[Array, Array]:
    """Move to the point of the corners' hull nearest the origin, dropping the corners passed."""
    while True:
        first, others = cone[corners[0]], cone[corners[1:]]
        steps = np.linalg.lstsq((others - first).T, -first)[0]
        target = np.append(1 - steps.sum(), steps)
        if target.min() > 0:
            return corners, target
        falling = np.flatnonzero(target <= 0)
        reaches = shares[falling] / (shares[falling] - target[falling] + 1e-300)
        shares = np.maximum(shares + reaches.min() * (target - shares), 0)
        dropped = falling[reaches.argmin()]
        corners, shares = np.delete(corners, dropped), np.delete(shares, dropped)
