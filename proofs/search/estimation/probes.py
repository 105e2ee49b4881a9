"""Where no map of the class passes through a worst case, there is a further point at which it can have no value.

Take the rows that a new point z would have, with u for the gradient or the operator's value there. A combination of
them in which f(z) cancels is a quadratic in z and u. If it is negative at its saddle point, no u meets them all at that
z. So z joins the run, and the bound falls. This is how a gradient-dominated function, or an operator that is both
monotone and Lipschitz, gets more than the inequalities between two points.
"""

from fractions import Fraction
from itertools import combinations
from operator import attrgetter
from typing import NamedTuple, cast

import numpy as np

from proofs.budget import check_time
from proofs.kernel.run.leaves import Form
from proofs.logic.terms import VECTOR, Symbol
from proofs.search.estimation.mentions import Owner
from proofs.search.estimation.program import Program
from proofs.search.estimation.rows import Row, Rows
from proofs.search.estimation.situation import Situation
from proofs.search.estimation.solving import Solution
from proofs.search.polynomials.rational import Floats

_PROBE = Symbol("#probe", VECTOR, role="extra")
_FEW = 4  # points. The threes of more would cost far more than the first program
_STARTS = 3
_GRID = 128  # the denominator of a point's coefficients
_ENOUGH = 1e-7  # a step of the search that gains less is its last
_CLEAR = 1e-6  # a violation, relative to the size of the worst case


class Quadratics(NamedTuple):
    """Each row at the worst case: level + height·f(z) + 2⟨tilts, (z, u)⟩ + curvatures(z, u). Tilts are in the basis."""

    levels: Floats
    heights: Floats
    tilts: Floats
    curvatures: Floats


def gaps(program: Program, solution: Solution) -> list[tuple[Owner, int]]:
    """Each map with a point, as a leaf, at which the worst case leaves it no value: one for any three that do."""
    live = {leaf for key in solution.face.keys for use in program.rows[key].uses for leaf in use.arguments}
    found = []
    for owner, points in program.source.points.items():
        near = [point for point in points if point in live]
        if 2 <= len(near) <= _FEW and owner[0].role in ("C1", "operator"):
            probe, rows = _probe_rows(program.source, owner)
            for chosen in combinations(near, min(len(near), 3)):
                own = [r for r in rows if all(a in (probe, *chosen) or a > 0 for u in r.uses for a in u.arguments)]
                point = _gap(program, solution, probe, own)
                found += [(owner, point)] if point and point not in points else []
    return found


@np.errstate(all="ignore")
def _gap(program: Program, solution: Solution, probe: int, rows: list[Row]) -> int | None:
    from scipy.optimize import minimize  # few claims come here, and it is slow to load

    check_time(1e-2)
    gram, values = solution.gram * np.outer(program.lengths, program.lengths), solution.values * program.heights
    quadratics = _quadratics(program, gram, values, probe, rows) if rows else None
    if quadratics is None:
        return None
    guesses = (np.cos((np.arange(len(rows)) + 7.0 * n + 1) ** 2) + 1.1 for n in range(_STARTS))
    saddle = _Saddle(quadratics, gram)
    best = min((minimize(saddle, x, method="L-BFGS-B", jac=True, tol=_ENOUGH) for x in guesses), key=attrgetter("fun"))
    return _point(program, solution, saddle.point(best.x)) if best.fun < -_CLEAR else None


def _probe_rows(situation: Situation, owner: Owner) -> tuple[int, list[Row]]:
    probe = situation.run.leaf(_PROBE())
    situation.points[owner][probe] = None
    rows = [row for row in Rows(situation, False).every() if any(probe in use.arguments for use in row.uses)]
    del situation.points[owner][probe]
    return probe, rows


def _quadratics(program: Program, gram: Floats, values: Floats, probe: int, rows: list[Row]) -> Quadratics | None:
    situation = program.source
    wide = Program(situation, [row.form for row in program.rows[: program.targets]], rows)
    new = [probe, *(atom for atom in wide.basis if atom not in program.basis and atom != probe)]
    if len(new) != 2 or not all(row.signed for row in rows):
        return None
    forms, linear = wide.forms(range(wide.targets, wide.targets + len(rows)))
    order = np.array([[atom == other for other in wide.basis] for atom in (*new, *program.basis)]) / wide.lengths
    forms, linear = order @ forms @ order.T, linear / wide.heights
    known = np.array([values[program.slots[slot]] if slot in program.slots else 0 for slot in wide.slots])
    heights = linear @ np.array([slot not in program.slots for slot in wide.slots], dtype=float)
    levels = (forms[:, 2:, 2:] * gram).sum(axis=(1, 2)) + linear @ known
    sizes = abs(forms[:, :2, :2]).max(axis=(1, 2)) + abs(heights)
    parts = levels, heights, forms[:, :2, 2:], forms[:, :2, :2]
    return Quadratics(*((part.T / sizes).T for part in parts))


class _Saddle:
    """The value at the saddle point of a combination of the rows, as a function of the roots of its weights."""

    def __init__(self, rows: Quadratics, gram: Floats) -> None:
        self._rows, size = rows, np.trace(gram)
        up, down = rows.heights > 0, rows.heights < 0
        # The weights on each side add up to 1, so that f(z) cancels.
        self._sides = np.array([up, down]) if up.any() else np.ones((1, len(up)), dtype=bool)
        self._sizes = self._sides * (abs(rows.heights) if up.any() else 1.0)
        self._others = ~self._sides.any(axis=0)
        self._levels, self._curvatures = rows.levels / size, rows.curvatures.reshape(-1, 4)
        self._tilts, self._gram = rows.tilts.reshape(len(up), -1), gram / size

    def __call__(self, roots: Floats) -> tuple[float, Floats]:
        """With its gradient."""
        scales, at = self._solved(roots)
        if at is None:
            return 1e3, roots
        weights, image = roots * roots * scales, at @ self._gram
        each = self._levels + self._tilts @ (2 * image).ravel() + self._curvatures @ (image @ at.T).ravel()
        slopes = each - (self._sides @ (weights * each)) @ self._sizes
        return float(weights @ each), 2 * roots * scales * slopes

    def point(self, roots: Floats) -> Floats:
        """z, in the basis, where there is a saddle."""
        return cast("Floats", self._solved(roots)[1])[0]

    def _solved(self, roots: Floats) -> tuple[Floats, Floats | None]:
        squares = roots * roots
        scales = (1 / (self._sizes @ squares)) @ self._sides + self._others / squares.sum()
        weights = squares * scales
        a, b, _, c = (weights @ self._curvatures).tolist()
        if not (c < 0 and a * c < b * b):  # concave in u, and then convex in z
            return scales, None
        inverse = np.array([[c, -b], [-b, a]]) / (b * b - a * c)
        return scales, inverse @ (weights @ self._tilts).reshape(2, -1)


def _point(program: Program, solution: Solution, coefficients: Floats) -> int:
    """Rounded so that it still moves along when the whole run is shifted."""
    whole = np.round(coefficients * _GRID)
    for moved in (null != 0 for null in solution.face.nulls):
        whole[moved.argmax()] += round(coefficients[moved].sum()) * _GRID - whole[moved].sum()
    form: Form = {(atom,): Fraction(int(n), _GRID) for atom, n in zip(program.basis, whole, strict=True) if n}
    return program.run.whole(form, True)
