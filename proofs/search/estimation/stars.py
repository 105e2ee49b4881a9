"""Maps of which the hypotheses only compare each point with a centre, as ‖T(x) − x*‖ ≤ ‖x − x*‖ does.

Nothing ties two points together, so the map may be affine away from the run: see `kernel/run/patches.py`.
"""

from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from proofs.kernel.run.balls import sign
from proofs.kernel.run.evaluation import Run
from proofs.kernel.run.interpolants import POINT, Shape
from proofs.kernel.run.leaves import Form
from proofs.logic.build import gradient
from proofs.logic.clauses import Clause, clauses
from proofs.logic.polynomial import Number
from proofs.logic.terms import VECTOR, Symbol, Term, lift, subterms
from proofs.search.estimation.numbers import near
from proofs.search.estimation.situation import Situation


class Star(NamedTuple):
    centre: Term
    clauses: list[Clause]  # each about one point


def of(situation: Situation, hypotheses: tuple[Term, ...]) -> dict[Symbol, Star]:
    """But for the functions whose values the run has, since those would not stay as they are."""
    found = {owner: own for owner, _ in situation.points if (own := _star(hypotheses, owner))}
    leaves = (situation.run.leaves[leaf] for leaf in situation.mentions.leaves if found and leaf > 0)
    valued = {data for op, data, _ in leaves if op == "symbol"}
    return {owner: own for owner, own in found.items() if owner not in valued}


@lru_cache(maxsize=256)
def _star(hypotheses: tuple[Term, ...], owner: Symbol) -> Star | None:
    own = [clause for hypothesis in hypotheses if owner in hypothesis.free for clause in clauses(hypothesis)]
    has_values = any(t.op == "symbol" and t.data is owner for c in own for t in subterms(c.body))
    general = [c for c in own if owner in c.body.free and any(v.sort is VECTOR for v in c.variables)]
    if owner.domain != (VECTOR,) or owner.role != ("operator" if has_values else "C1"):
        return None
    if any(len(c.variables) > 1 or c.body.op != "le" for c in general):
        return None
    centres = {frozenset(s for s in c.body.free if s.sort is VECTOR and not s.domain) - {*c.variables} for c in general}
    match [list(found) for found in centres]:
        case [[centre]]:
            return Star(centre(), general)
    return None


def shape(own: Star, owner: Symbol, run: Run) -> Shape:
    place, centre = run.place(0), run.leaf(own.centre)
    ((image,),) = run.form(_value(owner, POINT()), {POINT: {(place,): 1}})
    slacks = [run.flat(run.pattern(clause, ())[0]) for clause in own.clauses]
    pairs = [tuple(sorted(pair)) for pair in ((image, image), (image, place), (place, place))]
    slope = _slope([[slack.get(pair, 0) for pair in pairs] for slack in slacks])
    if any(_value(owner, own.centre) in subterms(clause.body) for clause in own.clauses):
        rest = _value(owner, own.centre)
    else:
        rest = lift(_share([run.flat(slack, {place: {(centre,): 1}}) for slack in slacks], image, centre)) * own.centre
    return Shape(owner, elsewhere=rest + lift(slope) * (POINT() - own.centre))


def _value(owner: Symbol, point: Term) -> Term:
    return gradient(owner, point) if owner.role == "C1" else owner(point)


def _slope(quadratics: list[list[Number]]) -> Fraction:
    """A simple number at which each is positive, or else is not negative."""
    roots = sorted(root.real for coefficients in quadratics for root in np.roots(np.array(coefficients, dtype=float)))
    ends = [min(roots, default=0) - 3, *roots, max(roots, default=0) + 3]
    between = [near((low + high) / 2, (high - low) / 4) for low, high in pairwise(ends)]

    def least_sign(c: Fraction) -> int:
        return min(sign((a * c + b) * c + level) or 0 for a, b, level in quadratics)

    return max([*sorted(between, key=abs), *(near(root, 1e-7) for root in roots)], key=least_sign)


def _share(slacks: list[Form], image: int, centre: int) -> Fraction:
    """Of the centre, in the value that suits these slacks there best: 0 for a gradient, and 1 for a fixed point."""
    for slack in slacks:
        if curvature := slack.get((image, image)):
            return Fraction(slack.get(tuple(sorted((image, centre))), 0), -2 * curvature)
    return Fraction(0)
