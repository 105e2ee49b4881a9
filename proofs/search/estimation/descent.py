"""Local minima of a smooth function by BFGS, from many starts at once. SciPy takes them one at a time."""

from collections.abc import Callable

import numpy as np

from proofs.search.polynomials.rational import Floats

_TRIALS = 40


def descend(function: Callable[[Floats], tuple[Floats, Floats]], points: Floats) -> tuple[Floats, Floats]:
    """The points that are reached, and their values. The function gives a value and a gradient for each row."""
    values, slopes = function(points)
    lengths = np.ones((len(points), 1))
    inverses = np.eye(points.shape[1]) / np.linalg.norm(slopes, axis=1)[:, None, None]  # of the Hessians
    for _ in range(_TRIALS):
        steps = -lengths * (inverses @ slopes[..., None])[..., 0]
        next_values, next_slopes = function(points + steps)
        better = (next_values < values)[:, None]
        changes = np.where(better, next_slopes - slopes, 0)
        flat = np.vecdot(steps, changes)[:, None] <= 0
        inverses = inverses + _update(inverses, steps, changes)
        points, slopes = np.where(better, points + steps, points), np.where(better, next_slopes, slopes)
        values = np.fmin(next_values, values)
        lengths = np.where(better, np.where(flat, 2 * lengths, 1), lengths / 3)
    return points, values


def _update(inverses: Floats, steps: Floats, changes: Floats) -> Floats:
    """What makes each matrix send the change of the gradient to the step, where the function curves upwards."""
    curvatures = np.vecdot(steps, changes)[:, None]
    images = (inverses @ changes[..., None])[..., 0]
    halves = (steps * (1 + np.vecdot(changes, images)[:, None] / curvatures) / 2 - images) / curvatures
    outer = np.where(curvatures > 0, halves, 0)[:, :, None] * steps[:, None]
    return np.asarray(outer + outer.transpose(0, 2, 1))
