"""A map that is affine but for the points of a table. It suits hypotheses that compare each point with x* alone.

An operator need not be continuous, so it just takes the table's values at its points and b(z) = cz + v elsewhere.

A function needs a continuous gradient. It is c‖z‖²/2 + ⟨v, z⟩ plus, for each point p at which the table's slope is
b(p) + d, the term χ(r)⟨d, z − p⟩ with r = ‖z − p‖. Here χ(r) = ψ(δ log(r/δ)), and ψ falls smoothly from 1 to 0
between −1 and 0. So the term vanishes unless r < δ, and its gradient χd + δψ′⟨d, z − p⟩(z − p)/r² is d at p, and is
never further than a multiple of δ from the segment between 0 and d. An inequality that is concave in the slope, and
strict at p for both b(p) and b(p) + d, therefore holds near p once δ is small enough.
"""

from itertools import combinations
from typing import NamedTuple

from proofs.kernel.run.balls import sign
from proofs.kernel.run.interpolants import POINT, Shape
from proofs.kernel.run.leaves import Form, Leaf, difference
from proofs.kernel.run.points import less
from proofs.kernel.run.table import Values
from proofs.kernel.theorem import require
from proofs.logic.terms import REAL, VECTOR, Term


class Patch(NamedTuple):
    image: int  # the leaf of the operator, or of the gradient, at the first place
    affine: Form  # b there
    samples: list[tuple[int, int]]  # each point, with its value
    smooth: bool


def patch(shape: Shape, elsewhere: Term, samples: list[tuple[int, int]], values: Values) -> Patch:
    run, symbol, place = values.run, shape.symbol, values.run.place(0)
    is_map = symbol.domain == (VECTOR,) and (symbol.role, symbol.sort) in (("operator", VECTOR), ("C1", REAL))
    require(is_map and shape == Shape(symbol, elsewhere=elsewhere), "this map cannot be patched")
    require(elsewhere.sort is VECTOR, "a patched map is a vector elsewhere")
    affine = run.flat(run.form(elsewhere, {POINT: {(place,): 1}}))
    offset = {m: c for m, c in affine.items() if m != (place,)}
    require(not run.moved_with(offset), "a patched map is not affine elsewhere")
    values.points.of(offset)  # it refuses a vector that has no value
    for (p, u), (q, v) in combinations(samples, 2):
        apart = any(map(sign, less(values.points[p], 1, values.points[q]).numerators))
        require(apart or values.is_zero(difference({(u,): 1}, {(v,): 1})), "a map has two values at one point")
    image = run.intern(Leaf("gradient" if shape.has_gradient else "symbol", symbol, (place,)), True)
    return Patch(image, affine, samples, shape.has_gradient)


def holds_at_samples(own: Patch, slack: Form, values: Values) -> bool:
    """Whether a slack in the first place and its image is not negative at each point, and near it if need be."""
    run, place = values.run, values.run.place(0)

    def sign_at(point: int, image: Form) -> int | None:
        return values.sign(run.flat(slack, {place: {(point,): 1}, own.image: image}))

    if not own.smooth:
        return all(sign_at(point, {(value,): 1}) in (0, 1) for point, value in own.samples)
    curvature = {m[2:]: c for m, c in slack.items() if m.count(own.image) == 2}
    for point, value in own.samples:
        moved = not values.is_zero(run.flat(difference({(value,): 1}, own.affine), {place: {(point,): 1}}))
        if moved and not sign_at(point, {(value,): 1}) == sign_at(point, own.affine) == 1:
            return False
    return values.sign(curvature) in (-1, 0)
