"""A map that is affine but for the table's points: each guard beside a neighbour that passes."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from test_finite_run import HALF, ROOT, UNDER_ROOT, Z, f, h, slope, square, u, v, w, z
from test_maps import GRAPH, A, family
from test_table import table

from proofs.kernel.run.interpolants import POINT, Shape
from proofs.kernel.run.world import World
from proofs.kernel.theorem import KernelError
from proofs.logic.build import ONE, forall, inner, le, norm
from proofs.logic.terms import VECTOR, Symbol

Y = Symbol("y", VECTOR)
RAY = POINT() - u
SHORTER = forall(Z, le(norm(A(z) - u), norm(z - u)))
SECANT, BOUNDED = forall(Z, le(square(z - u) / 4, inner(slope(z), z - u))), forall(Z, le(norm(slope(z)), norm(z - u)))


def mapping(image, elsewhere=u + HALF * RAY, **more):
    """The centre is 1, and the map has this image at 3."""
    return table({u: 1, v: 3, A(v): image}, [Shape(A, elsewhere=elsewhere, **more)])


def bent(rise, curvature=HALF):
    return table({u: 1, v: 3, slope(v): rise}, [Shape(f, elsewhere=curvature * RAY)])


@pytest.mark.parametrize(("image", "holds"), [(3, True), (-1, True), (Fraction(301, 100), False), (-2, False)])
def test_an_operator_meets_a_bound_at_its_points(image, holds):
    assert World(mapping(image)).meets(SHORTER) is holds


@pytest.mark.parametrize(("elsewhere", "holds"), [(u - RAY, True), (u + 2 * RAY, False), (HALF * RAY, False)])
def test_an_operator_meets_a_bound_elsewhere(elsewhere, holds):
    assert World(mapping(1, elsewhere)).meets(SHORTER) is holds


def test_each_point_counts_and_a_point_may_be_given_twice():
    def two(point, image):
        values = {u: (0, 0), v: (1, 0), A(v): (0, 1), w: point, A(w): image}
        return World(table(values, [Shape(A, elsewhere=RAY)], metric=(1, 1)))

    assert two((1, 1), (1, -1)).meets(SHORTER) and two((1, 0), (0, 1)).meets(SHORTER)
    assert not two((1, 1), (2, 0)).meets(SHORTER)


def test_nothing_is_known_between_two_points_or_of_other_images():
    world = World(mapping(2))  # so it is in fact affine
    assert not world.meets(forall(Z, forall(Y, le(norm(A(z) - A(Y())), norm(z - Y())))))
    assert not world.meets(forall(Z, le(norm(A(A(z)) - u), norm(z - u))))
    assert not world.meets(forall(Z, le(norm(A(-z) - u), norm(z - u))))
    assert not world.meets(le(norm(A(u) - u), 1)) and not world.facts


@pytest.mark.parametrize(
    ("rise", "secant", "bounded"),
    [(Fraction(3, 4), True, True), (HALF, False, True), (2, True, False), (0, False, True), (3, True, False)],
)
def test_a_gradient_needs_room_at_a_point_where_it_turns(rise, secant, bounded):
    world = World(bent(rise))
    assert (world.meets(SECANT), world.meets(BOUNDED)) == (secant, bounded)


def test_a_gradient_needs_room_on_its_affine_part_only_where_it_turns():
    assert World(bent(2, curvature=1)).meets(BOUNDED)
    assert not World(bent(1, curvature=1)).meets(BOUNDED)
    assert not World(bent(1, curvature=2)).meets(BOUNDED)


def test_a_gradient_that_turns_round_passes_through_zero():
    steep = forall(Z, le(square(z - u) / 16, square(slope(z))))
    assert not World(bent(-1)).meets(steep)
    unresolved = (ROOT - UNDER_ROOT) * square(slope(z))
    assert not World(bent(-1)).meets(forall(Z, le(0, 1 + square(z - u) + unresolved)))
    assert World(mapping(-1, HALF * RAY)).meets(forall(Z, le(square(z - u) / 16, square(A(z)))))


@pytest.mark.parametrize(
    ("broken", "reason"),
    [
        (mapping(1, curvatures=(ONE,)), "cannot be patched"),
        (mapping(1, ONE), "is a vector elsewhere"),
        (mapping(1, A(POINT())), "not affine"),
        (mapping(1, norm(POINT()) * u), "not affine"),
        (mapping(1, A(u)), "no coordinates"),
        (mapping(1, w), "no coordinates"),
        (replace(mapping(1), shapes=mapping(1).shapes * 2), "one name"),
        (table({u: 1, v: 1, A(u): 0, A(v): 1}, [Shape(A, elsewhere=RAY)]), "two values"),
        (table({u: 1, slope(u): 0, f(u): 1}, [Shape(f, elsewhere=RAY)]), "no shape"),
        (table({u: 1}, [Shape(h, elsewhere=RAY)]), "cannot be patched"),
        (table({u: 1}, [Shape(replace(A, domain=family.domain), elsewhere=RAY)]), "cannot be patched"),
        (table({u: 1}, [Shape(GRAPH, elsewhere=RAY)]), "cannot be patched"),
        (table({u: 1}, [Shape(family, elsewhere=RAY)]), "cannot be patched"),
    ],
)
def test_a_malformed_patch_is_refused(broken, reason):
    with pytest.raises(KernelError, match=reason):
        World(broken)


def test_the_term_that_turns_a_gradient_stays_near_the_segment():
    """The construction of the module's comment, by differences. Near its point, radii go down to δ exp(−1/δ)."""
    delta, turn, draw = 0.05, np.array([1.0, 0.0]), np.random.default_rng(0)

    def term(point):
        share = np.clip(-delta * np.log(np.linalg.norm(point) / delta), 0, 1)
        return (3 - 2 * share) * share**2 * (turn @ point)

    def gradient(point):
        step = 1e-6 * np.linalg.norm(point)
        return np.array([(term(point + step * axis) - term(point - step * axis)) / (2 * step) for axis in np.eye(2)])

    slopes = np.array([gradient(draw.normal(size=2) * delta * np.exp(-depth)) for depth in np.linspace(0, 25, 200)])
    assert abs(slopes - np.clip(slopes, 0, turn)).max() <= 1.5 * delta
    assert gradient(np.array([1e-12, 1e-12])) == pytest.approx(turn, abs=1e-6)
    assert not gradient(np.array([delta, delta])).any()
