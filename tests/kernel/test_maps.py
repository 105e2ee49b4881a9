"""Operators, families, supports, matrices and solved atoms in a table: each guard beside a neighbour that passes."""

from dataclasses import replace
from fractions import Fraction
from itertools import product

import pytest
from test_finite_run import HALF, ROOT, TINY, UNDER_ROOT, J, K, S, Z, a, f, h, j, k, slope, square, u, v, w, x, z
from test_table import chosen, from_, one_point, smooth, table

from proofs.kernel.run.interpolants import Shape
from proofs.kernel.run.world import World
from proofs.kernel.theorem import KernelError
from proofs.logic.build import ONE, ZERO, eq, forall, inner, le, norm, transpose
from proofs.logic.companions import companion, family_gradient
from proofs.logic.terms import BOOL, INT, LINEAR, MATRIX, REAL, VECTOR, Symbol, lift, make

A, GRAPH = Symbol("A", VECTOR, (VECTOR,), "operator"), Symbol("G", BOOL, (VECTOR, VECTOR), "graph")
P, B = Symbol("P", MATRIX), Symbol("B", LINEAR)
family, kinked = Symbol("p", REAL, (INT, VECTOR), "family"), Symbol("q", REAL, (INT, VECTOR))


def shaped(symbol, *curvatures):
    return Shape(symbol, tuple(map(lift, curvatures)))


def operator(pairs, *curvatures, metric=(1,)):
    values = {term: c for n, pair in enumerate(pairs) for term, c in zip((x(n), A(x(n))), pair, strict=True)}
    return table(values, [shaped(A, *own) for own in curvatures], metric=metric)


def graph(pairs, *curvatures):
    values = {x(2 * n + i): c for n, pair in enumerate(pairs) for i, c in enumerate(pair)}
    return table(values | {GRAPH(x(2 * n), x(2 * n + 1)): () for n in range(len(pairs))}, [shaped(GRAPH, *curvatures)])


def turning(third):
    """A quarter turn at 0 and the first axis, and this value at the second."""
    return operator([((0, 0), (0, 0)), ((1, 0), (0, 1)), ((0, 1), third)], (0,), (-2, 2), metric=(1, 1))


def resolved(point, low=0, step=1):
    """A is 0 at 0, and the resolvent takes 2 to the point."""
    return table({u: 0, A(u): 0, v: 2, companion(A, "resolvent")(step, v): point}, [shaped(A, low, 1)])


def supported(rise, drop, shape=None, at=None):
    """h is 0 at 0, with the slope 0, and 1 at 1, with the slope 1. One more plane is given at 0."""
    shape = shape or Shape(h)
    own, g = shape.symbol, chosen if shape.symbol is h else slope
    known = table({u: 0, own(u): 0, g(u): 0, v: 1, own(v): 1, g(v): 1 + (own is f)}, [shape])
    return replace(known, supports=((at or own(u), rise, lift(drop)),))


def with_matrix(symbol, rows, metric=(1, 1)):
    return replace(table({u: (1, 0), v: (0, 1)}, metric=metric), matrices=((symbol, rows),))


def solving(*pairs, values=None):
    return replace(table(values or {u: 1}), solved=pairs)


def member(index, height=0, point=u):
    return {family(index, point): height, family_gradient(family)(index, point): 0}


UNFIT, ROTATION, ORDER = "no operator fits", "scaled rotation", "not in order"
NEIGHBOURS = {
    "the least slope": (UNFIT, *(operator([(0, 0), (1, c)], (1, 2)) for c in (1, 1 - TINY))),
    "the greatest slope": (UNFIT, *(operator([(0, 0), (1, c)], (1, 2)) for c in (2, 2 + TINY))),
    "two values at a point": (UNFIT, *(operator([(0, 0), (0, c)], (0, 1)) for c in (0, TINY))),
    "a slope within a ball": (
        UNFIT,
        *(table({u: 0, A(u): 0, v: 1, A(ROOT * v): c}, [shaped(A, 1, 2)]) for c in (2, UNDER_ROOT)),
    ),
    "a second shape": (UNFIT, *(operator([(0, 0), (1, 1)], (0,), (-c, c)) for c in (1, 1 - TINY))),
    "a graph that falls": (UNFIT, *(graph([(0, 0), (0, 1), (1, c)], 0) for c in (1, 1 - TINY))),
    "a strongly monotone graph": (UNFIT, *(graph([(0, 0), (1, c)], 2) for c in (2, 2 - TINY))),
    "equal curvatures": (ORDER, *(operator([], (1, c)) for c in (1 + TINY, 1))),
    "no curvature": (ORDER, operator([], (0, 1)), operator([], ())),
    "three curvatures": (ORDER, operator([], (0, 1)), operator([], (0, 1, 2))),
    "the curvatures of a second shape": (ORDER, *(operator([(0, 0), (1, 1)], (0,), (1, c)) for c in (2, 1))),
    "a map that is no operator": ("a shape is", operator([], (0, 1)), table(shapes=[shaped(chosen, 0, 1)])),
    "a monotone map with a jump": (ROTATION, *(operator([(0, 0), (1, 1), (c, 2)], (0,)) for c in (2, 1))),
    "a graph that is not monotone": (ROTATION, *(graph([(0, 0), (0, 1)], c) for c in (0, -TINY))),
    "one point": (ROTATION, operator([(0, 0), (1, 1)], (0,)), operator([(0, 0), (0, 1)], (0,))),
    "two shapes": (ROTATION, *(operator([(0, 0), (1, 1), (2, 3)], (0, 2), *more) for more in ((), [(1, 3)]))),
    "a longer turn": (ROTATION, turning((-1, 0)), turning((-1 - TINY, 0))),
    "a turn the other way": (ROTATION, turning((-1, 0)), turning((1, 0))),
    "a turn by another angle": (ROTATION, turning((-1, 0)), turning((0, 1))),
    "a resolvent too far": (UNFIT, resolved(1), resolved(1 - TINY)),
    "a resolvent beyond its start": (UNFIT, resolved(2), resolved(2 + TINY)),
    "a resolvent with no step": ("not positive", resolved(2), resolved(2, step=0)),
    "a resolvent, not monotone": ("no shape", resolved(1), resolved(1, low=-TINY)),
    "a plane through a point": ("no function fits", supported(v, 0), supported((1 + TINY) * v, 0)),
    "a lowered plane": ("no function fits", supported(2 * v, 1), supported(2 * v, 1 - TINY)),
    "a raised plane": ("no function fits", supported(u, TINY), supported(u, -TINY)),
    "a lowered plane of a smooth function": ("no lowered", *(supported(u, c, smooth(0, 2)) for c in (0, 1))),
    "a second gradient": ("no function fits", *(supported(c, 0, smooth(0, 2)) for c in (u, TINY * v))),
    "a steep lowered plane": ("too steep", *(supported(c * v, 9, Shape(h, steepest=ONE)) for c in (1, 2))),
    "a real for a slope": ("malformed", supported(v, 0), supported(ONE, 0)),
    "a vector for a drop": ("malformed", supported(v, 0), supported(v, u)),
    "a support of nothing": ("no shape", supported(v, 0), supported(v, 0, at=h(w))),
    "a lowered plane alone": (
        "both a value",
        *(replace(table({u: 0, h(u): 0}, [Shape(h)]), supports=((h(u), u, c),)) for c in (ZERO, ONE)),
    ),
    "a concave part with no gradient": (ORDER, *(one_point(shaped(h, c)) for c in (0, -TINY))),
    "a floor under a parabola with a kink": (
        "no floor",
        *(one_point(replace(shaped(h, c), floor=lift(-9))) for c in (0, TINY)),
    ),
    "growth with no gradient": ("unbounded", *(one_point(replace(c, coercive=True)) for c in (smooth(), Shape(h)))),
    "growth with bounded slopes": (
        "unbounded",
        *(one_point(replace(smooth(steepest=c), coercive=True)) for c in (None, 9)),
    ),
    "a function of reals": ("a shape is", one_point(Shape(h)), table(shapes=[Shape(Symbol("h", REAL, (REAL,)))])),
    "a formula and a shape": (
        "one name",
        *(table(shapes=[Shape(S)], definitions=[forall(Z, eq(companion(c, "projection")(z), z))]) for c in (h, S)),
    ),
    "two values of a member": (
        "no function fits",
        *(table({u: 0, v: 0, **member(1), **member(c, 1, v)}, [shaped(family, 0, 1)]) for c in (2, 1)),
    ),
    "a member with no number": (
        "not a number",
        *(table({u: 0, **member(c)}, [shaped(family, 0, 1)]) for c in (1, make("floor", ROOT))),
    ),
    "two subgradients of a member": (
        "two subgradients",
        *(
            table(
                {u: 0, v: 0, kinked(1, u): 0, kinked(c, v): 0}
                | {companion(kinked, "subgradient")(n, at): n * sign for n, at, sign in ((1, u, 1), (c, v, -1))},
                [Shape(kinked)],
            )
            for c in (2, 1)
        ),
    ),
    "a matrix that is not symmetric": ("not symmetric", *(with_matrix(c, ((0, 1), (0, 0))) for c in (B, P))),
    "symmetry in the metric": ("not symmetric", *(with_matrix(P, ((0, c), (1, 0)), (1, 2)) for c in (2, 1))),
    "a missing row": ("wrong shape", with_matrix(B, ((1, 0), (0, 1))), with_matrix(B, ((1, 0),))),
    "a long row": ("wrong shape", with_matrix(B, ((1, 0), (0, 1))), with_matrix(B, ((1, 0), (0, 1, 0)))),
    "a matrix for a vector": ("wrong shape", *(with_matrix(c, ((1, 0), (0, 1))) for c in (P, Z))),
    "a matrix for a Hessian": (
        "wrong shape",
        *(with_matrix(c, ((1, 0), (0, 1))) for c in (P, companion(f, "hessian"))),
    ),
    "a real to solve for": ("only a vector", solving((v, u)), solving((a, ONE))),
    "a real for a vector": ("only a vector", solving((v, u)), solving((v, ONE))),
    "a sum to solve for": ("only an atom", solving((v, u)), solving((v + w, u))),
    "a value and a solution": ("two values", solving((v, u)), solving((u, v))),
}


@pytest.mark.parametrize("name", NEIGHBOURS)
def test_a_guard_refuses_only_what_it_should(name):
    reason, accepted, refused = NEIGHBOURS[name]
    World(accepted)
    with pytest.raises(KernelError, match=reason):
        World(refused)


def test_an_extension_is_cited_and_a_rotation_needs_none():
    assert World(operator([], (0, 1))).cites == {"kirszbraun"}
    assert World(graph([], 0)).cites == {"minty"}
    assert not World(turning((-1, 0))).cites


def test_a_graph_has_the_pairs_of_its_table():
    world = World(graph([(0, 0), (1, 1)], 0))
    assert world.meets(GRAPH(x(0), x(1))) and not world.meets(GRAPH(x(0), x(3)))


def on_the_line(term, point):
    """The value of a term in dimension 1. `point` has numbers for the symbols, and functions for the maps."""
    parts = [on_the_line(part, point) for part in term.args]
    match term.op, parts:
        case "number", _:
            return term.value
        case "symbol", _:
            return point[term.symbol](*parts) if parts else point[term.symbol]
        case "add", _:
            return sum(parts)
        case "mul" | "inner", [first, second]:
            return first * second
        case "inverse", [first]:
            return 1 / first
        case "norm", [first]:
            return abs(first)
        case "power", [base, exponent]:
            return base**exponent
    return {"le": parts[0] <= parts[1], "eq": parts[0] == parts[1]}[term.op]


@pytest.mark.parametrize(("low", "high"), [(0, 2), (1, 2), (-2, 2), (-1, 2), (-3, 2), (-2, -1)])
def test_the_facts_of_an_operator_hold_of_the_two_steepest_lines(low, high):
    facts = World(operator([], (low, high))).facts
    assert len(facts) == 2 + (-low <= high) + 3 * (low >= 0)
    for rise, fact in product((low, high), facts):
        maps = {A: lambda at, c=rise: c * at, companion(A, "resolvent"): lambda step, at, c=rise: at / (1 + step * c)}
        numbers = iter((Fraction(3), Fraction(-2)))
        while fact.op in ("forall", "implies"):
            maps |= {fact.symbol: next(numbers)} if fact.op == "forall" else {}
            fact = fact.body
        assert on_the_line(fact, maps), (rise, fact)


def test_a_matrix_and_its_transpose_act_on_the_coordinates():
    world = World(with_matrix(B, ((0, 3), (0, 0)), (1, 2)))
    assert world.number(inner(u, make("apply", B(), v / 2))) == Fraction(3, 2)
    assert world.number(inner(make("apply", transpose(B()), u), v / 2)) == Fraction(3, 2)
    for matrix, reason in ((P(), "no value"), (companion(f, "hessian")(u), "not a name")):
        with pytest.raises(KernelError, match=reason):
            world.number(norm(make("apply", matrix, u)))


def test_a_solved_atom_is_equal_to_its_irrational_value():
    world = World(solving((v, ROOT * u)))
    assert world.meets(eq(v, ROOT * u)) and world.meets(eq(inner(v, u), ROOT * square(u)))
    assert not world.meets(eq(v, UNDER_ROOT * u))


def test_solutions_in_a_circle_give_nothing():
    world = World(solving((v, w + u), (w, v)))
    assert not world.meets(eq(v, w + u)) and not world.meets(eq(w, v))


def test_each_other_member_of_a_family_is_a_copy():
    world = World(table({u: 0, **member(1), **member(2, 1)}, [shaped(family, 0, 1)]))
    assert world.meets(forall(J, le(family(j, u), 1))) and not world.meets(forall(J, le(family(j, u), HALF)))
    assert not world.meets(forall(J, le(family(j, u), j)))
    assert not world.meets(from_(3, le(family(k, u), 0)))
    assert not world.meets(forall(K, le(kinked(k, u), 0)))
    assert not world.meets(forall(K, le(family(k, u), family(k, u) + Symbol("p", REAL, (INT,))(k))))
