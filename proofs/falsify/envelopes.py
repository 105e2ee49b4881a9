"""The function or the set that a table on the line stands for, written out piece by piece."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from proofs.falsify.piecewise import Piece, select
from proofs.falsify.tidying import tidy
from proofs.kernel.run import interpolants
from proofs.kernel.run.balls import Real
from proofs.kernel.run.interpolants import Shape, Vector
from proofs.kernel.run.maps import Function
from proofs.kernel.run.world import World
from proofs.logic.build import TRUE, conjunction, le, sqrt
from proofs.logic.polynomial import Number
from proofs.logic.terms import REAL, Symbol, Term, lift

Corner = tuple[Fraction, Fraction]

X = Symbol("x", REAL)


class Sample(NamedTuple):
    point: Vector
    slope: Vector
    value: Real


def length(coordinate: Number, instance: World) -> Term:
    return tidy(coordinate * sqrt(instance.metric[0]))


def interval(instance: World, region: Symbol) -> Term:
    """Whether X is a member. A set with no points in the table is the whole line."""
    ends = [instance.values.vector(leaf)[0] for (leaf,) in instance.maps.members[region]]
    return conjunction(le(length(min(ends), instance), X()), le(X(), length(max(ends), instance))) if ends else TRUE


def pieces_of(instance: World, function: Function) -> list[interpolants.Sample]:
    """The pᵢ, sᵢ and ℓᵢ(0) of `interpolants.py`."""
    values, (low, high, planes) = instance.values, function
    samples = [interpolants.Sample(values.points[p], values.points.of(g), values.value(h)) for p, g, h, _ in planes]
    return interpolants.pieces(samples, values.metric, low, 0 if high is None else Fraction(1, high - low))


def is_cornered(shape: Shape, function: Function) -> bool:
    """Whether the h of `interpolants.py` is the hull of its corners, and not the maximum of its planes."""
    return function.high is not None and (bool(function.low) or shape.coercive)


def on_the_line(instance: World, shape: Shape, function: Function, found: Sequence[interpolants.Sample]) -> Term:
    """The value at X."""
    (low, high, _), square = function, Fraction(instance.metric[0])
    floor = instance.number(shape.floor) if shape.floor else None
    polygon = _polygon(
        [Sample(p.entries, s.entries, b) for p, s, b in found], floor, square, upright=is_cornered(shape, function)
    )
    reach = 0 if high is None else Fraction(1, high - low)
    pieces = [
        Piece(lift(p.a + low), lift(p.b), lift(p.c * square), None if p.end is None else length(p.end, instance))
        for p in _envelope(*polygon, reach)
    ]
    return select(pieces, X(), lambda p: tidy(p.a / 2 * X() ** 2 + p.b * length(1, instance) * X() + p.c))


def _polygon(
    pieces: Sequence[Sample], floor: Number | None, square: Fraction, upright: bool
) -> tuple[list[Corner], list[Fraction | None]]:
    """The corners of h, and its slopes around and between them. None is upright."""
    if upright:
        corners = _hull([(p, b / square + s * p) for (p,), (s,), b in pieces])
        return corners, [None, *_slopes(corners), None]
    flat = [] if floor is None else [(Fraction(0), -floor / square)]
    lines = _hull([*((s, -b / square) for _, (s,), b in pieces), *flat])  # the corners of its conjugate
    corners = [(q, s * q - depth) for (s, depth), q in zip(lines, _slopes(lines), strict=False)]
    return (corners, [s for s, _ in lines]) if corners else ([(Fraction(0), -lines[0][1])], [lines[0][0]] * 2)


def _envelope(corners: list[Corner], slopes: list[Fraction | None], reach: Number) -> Iterator[Piece[Fraction]]:
    """A line for each slope, and a parabola for each corner. Heights are divided by the table's metric."""
    zero = Fraction(0)
    for (q, height), (before, after) in zip(corners, pairwise(slopes), strict=True):
        if before is not None and before != after:
            yield Piece(zero, before, height - before * (q + Fraction(reach, 2) * before), q + reach * before)
        if reach and (before is None or before != after):
            a = Fraction(1, reach)
            yield Piece(a, -a * q, height + a * q * q / 2, None if after is None else q + reach * after)
    if after is not None:
        yield Piece(zero, after, height - after * (q + Fraction(reach, 2) * after))


def _hull(points: Sequence[Corner]) -> list[Corner]:
    """The corners of the greatest convex function below them."""
    hull: list[Corner] = []
    for point in sorted(points):
        if not hull or hull[-1][0] != point[0]:
            while len(hull) > 1 and _slopes(hull[-2:])[0] >= _slopes([hull[-1], point])[0]:
                hull.pop()
            hull.append(point)
    return hull


def _slopes(points: Sequence[Corner]) -> list[Fraction]:
    return [Fraction(v - u, q - p) for (p, u), (q, v) in pairwise(points)]
