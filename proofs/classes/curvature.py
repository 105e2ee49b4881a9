"""Inequalities between two points, read by what they say of a quadratic.

Put f(x) = (λ/2)‖x‖² + ⟨b, x⟩ + c into the inequality, or A(x) = λx + b. If it is about curvature alone, b and c
cancel, and what is left is p(λ) ≥ 0, times a factor such as t(1 − t)‖x − y‖². The roots of p bound the curvature.
So tangents, chords, monotone gradients, cocoercivity and bounds on the Hessian need no pattern each.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from proofs.classes.linear import grouped
from proofs.classes.property import Kind, Property, is_slope
from proofs.classes.signs import Signs
from proofs.logic.build import ONE, TRUE, ZERO, absolute, inner, maximum, minimum, norm, slack
from proofs.logic.clauses import Clause
from proofs.logic.normal import normal, simplify
from proofs.logic.polynomial import Ratio
from proofs.logic.substitution import substitute
from proofs.logic.terms import REAL, VECTOR, Symbol, Term, lift, make, subterms

_LAMBDA, _TILT, _LEVEL = Symbol("#λ", REAL)(), Symbol("#b", VECTOR)(), Symbol("#c", REAL)()
_OF_THE_QUADRATIC = _LAMBDA.free | _TILT.free | _LEVEL.free
_DIRECTION = Symbol("#e", VECTOR)()


class Condition(NamedTuple):
    """constant + linear · λ + size · |λ| + square · λ² ≥ 0."""

    constant: Ratio
    linear: Ratio
    size: Ratio
    square: Ratio


def curvatures(clause: Clause, subject: Symbol, signs: Signs) -> list[Property]:
    conditions = [_condition(clause, side, subject) for side in _sides(slack(clause.body), signs)]
    return [Property(subject, kind, value) for c in conditions if c for kind, value in _bounds(c, signs)]


def _sides(margin: Term, signs: Signs) -> list[Term]:
    """b − |a| ≥ 0 says that b − a ≥ 0 and b + a ≥ 0."""
    match list(grouped(normal(margin), lambda atom: atom.op == "abs").items()):
        case [(((size, 1),), weight), ((), rest)] | [((), rest), (((size, 1),), weight)] if signs.sign(weight) == -1:
            return [rest.term() + sign * weight.term() * size.body for sign in (1, -1)]
    return [margin]


@lru_cache(maxsize=4096)
def _condition(clause: Clause, margin: Term, subject: Symbol) -> Condition | None:
    vectors = [v for v in clause.variables if v.sort is VECTOR]
    sample = {v: lift(n * n) * _DIRECTION for n, v in enumerate(vectors)}
    sample |= {v: lift(Fraction(1, 3)) for v in clause.variables if v.sort is REAL}
    guards = [guard for guard in clause.guards if not guard.free.isdisjoint(sample)]
    if len(vectors) < 2 or any(guard.op != "ne" and not guard.free.isdisjoint(vectors) for guard in guards):
        return None
    guards = [guard for guard in guards if guard.op != "ne"]  # x ≠ y leaves out no curvature
    if any(simplify(substitute(guard, sample)) is not TRUE for guard in guards):
        return None
    on_quadratic = _on_quadratic(margin, subject)
    sampled = _by_powers(substitute(on_quadratic, sample))
    if sampled is None or not any(sampled[1:]) or (general := _by_powers(on_quadratic)) is None:
        return None
    c, d = next((c, d) for c, d in zip(general, sampled, strict=True) if d)
    if any(a * d - b * c for a, b in zip(general, sampled, strict=True) if a is not c and (a or b)):
        return None  # the points matter in more than a common factor
    for unit in (ONE, norm(_DIRECTION), norm(_DIRECTION) ** 2):
        parts = [part and part * normal(unit).reciprocal() for part in sampled]
        if not any(t.sort is VECTOR for part in parts for t in subterms(*part.atoms())):
            return Condition(*parts)
    return None


@lru_cache(maxsize=4096)
def _on_quadratic(term: Term, subject: Symbol) -> Term:
    if term.op == "apply" and term.args[0].op == "symbol" and term.args[0].symbol.name == subject.name:  # its Hessian
        return _LAMBDA * _on_quadratic(term.body, subject)
    args = [_on_quadratic(part, subject) for part in term.args]
    if is_slope(term, subject):
        return _LAMBDA * args[-1] + _TILT
    if term.op == "symbol" and term.symbol is subject:
        return _LAMBDA / 2 * inner(args[-1], args[-1]) + inner(_TILT, args[-1]) + _LEVEL
    return make(term.op, *args, data=term.data)


def _by_powers(term: Term) -> list[Ratio] | None:
    """The coefficients of 1, λ, |λ| and λ², if λ occurs in no other way, and neither b nor c does."""
    groups = grouped(normal(term), lambda atom: not atom.free.isdisjoint(_OF_THE_QUADRATIC))
    powers = [(), ((_LAMBDA, 1),), ((absolute(_LAMBDA), 1),), ((_LAMBDA, 2),)]
    return [groups.get(power, Ratio({})) for power in powers] if set(groups) <= set(powers) else None


def _bounds(condition: Condition, signs: Signs) -> Iterator[tuple[Kind, Term]]:
    constant, linear, size, square = condition
    if size:
        if signs.sign(size) == -1 and not linear and not square:
            yield from _lipschitz(-constant * size.reciprocal())
    elif not square:
        if sign := signs.sign(linear):
            yield Kind.LOW if sign > 0 else Kind.HIGH, (-constant * linear.reciprocal()).term()
    elif not linear:
        if signs.sign(square) == -1:
            yield from _lipschitz(signs.root(-constant * square.reciprocal()))
    else:
        if not constant and signs.sign(linear) == 1:
            yield Kind.COCOERCIVE, (-square * linear.reciprocal()).term()
        if signs.sign(square) == -1:
            low, high = _ordered(_roots(condition, signs), signs)
            yield from ((Kind.LOW, low), (Kind.HIGH, high))


def _lipschitz(constant: Ratio) -> list[tuple[Kind, Term]]:
    return [(Kind.LIPSCHITZ, constant.term()), (Kind.LOW, (-constant).term()), (Kind.HIGH, constant.term())]


def _roots(condition: Condition, signs: Signs) -> Sequence[Term]:
    """Authors build such an inequality from its roots, so one of them is usually 0 or a symbol."""
    constant, linear, _, square = condition
    total, product = -linear * square.reciprocal(), constant * square.reciprocal()
    for root in map(normal, (ZERO, *total.atoms(), *(-atom for atom in total.atoms()))):
        if not root * (total - root) - product:
            return root.term(), (total - root).term()
    half = total.scaled(Fraction(1, 2))
    radius = signs.root(half * half - product)
    return (half - radius).term(), (half + radius).term()


def _ordered(roots: Sequence[Term], signs: Signs) -> tuple[Term, Term]:
    a, b = roots
    if signs.at_most(a, b):
        return a, b
    return (b, a) if signs.at_most(b, a) else (minimum(a, b), maximum(a, b))
