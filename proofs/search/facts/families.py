"""The members of a smooth convex family f_i are cocoercive, as single functions are by the library's lemmas."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import permutations, product
from typing import NamedTuple

from proofs.kernel import rules
from proofs.kernel.arithmetic import square
from proofs.kernel.theorem import Theorem
from proofs.logic.build import ZERO, gradient, inner, le, lt, slack
from proofs.logic.normal import normal
from proofs.logic.substitution import substitute
from proofs.logic.terms import INT, VECTOR, Symbol, Term, subterms
from proofs.search.context import EASY, HARD, USUAL, Context, Skip
from proofs.search.derived import for_all, generalised
from proofs.search.facts import subgradients
from proofs.search.facts.atoms import summed
from proofs.search.fitting import coefficient_of
from proofs.search.matching import MOST_INSTANCES, block, ground_terms, indices

_I, _X, _Y = Symbol("#i", INT), Symbol("#x", VECTOR), Symbol("#y", VECTOR)


class Bound(NamedTuple):
    """∀i, x, y: 0 ≤ ±gap + curvature · ‖y − x‖², with + for a lower bound."""

    gap: Term  # f_i(y) − f_i(x) − ⟨∇f_i(x), y − x⟩
    slope: Symbol
    is_lower: bool
    curvature: Term


def consequences(
    scope: Context, universals: list[Theorem], terms: Sequence[Term], equations: Sequence[Theorem], effort: int
) -> list[Theorem]:
    """The facts about pairs of points, for each member at its own points. They are taken out of `universals`."""
    pairwise = [u for u in universals if _is_pairwise(u.conclusion)]
    if not pairwise or Skip.OPTIMALITY in scope.skips:
        return []
    universals[:] = [u for u in universals if u not in pairwise]
    bounds = {fact: bound for fact in pairwise if (bound := _bound(fact.conclusion))}
    for (lower, below), (upper, above) in product(bounds.items(), repeat=2):
        paired = below.gap is above.gap and below.is_lower and not above.is_lower and _is_convex(scope, below)
        if paired and (theorem := _cocoercive(scope, lower, upper, below, normal.canonical(2 * above.curvature))):
            own = [f for f in pairwise if below.slope in f.conclusion.free and effort < HARD]
            implied = [
                f for f in own if (not _is_strong(scope, bounds[f]) if f in bounds else _is_lipschitz(f.conclusion))
            ]
            pairwise = [*(fact for fact in pairwise if fact not in implied), theorem]
    at_points = [u for u in universals if _is_at_each_point(u.conclusion)]
    for floor, (upper, above) in product(at_points, bounds.items()):
        if not above.is_lower and (theorem := _gradient_below_gap(scope, floor, upper, above)):
            at_points.append(theorem)
    # A mean over the index has been rewritten as a sum, so the sampled member may occur only in the equations.
    points: dict[Term, dict[Term, None]] = {}
    for term in (*terms, *(t for equation in equations for t in ground_terms(equation.conclusion.args[0]))):
        if term.op == "symbol" and term.symbol.domain == (INT, VECTOR):
            points.setdefault(term.args[0], {})[term.args[1]] = None
        elif term.op == "symbol" and term.symbol.role == "prox" and term.args[0].sort is INT and len(term.args) == 3:
            points.setdefault(term.args[0], {})[term] = None
    triples = [(i, x, y) for i, own_points in points.items() for x, y in permutations(own_points, 2)]
    each = [u for u in universals if _is_about_each(u.conclusion)]
    found = [rules.specialise(fact, (i,)) for fact in each for i in points]
    found += [rules.specialise(fact, (i, x)) for fact in at_points for i in points for x in points[i]]
    found += [rules.specialise(fact, (x,)) for fact in universals for x in points.get(_member(fact.conclusion), ())]
    found += [] if points else _over_all_members(list(dict.fromkeys(pairwise)), universals, terms)
    return found + [rules.specialise(f, triple) for f in dict.fromkeys(pairwise) for triple in triples[:MOST_INSTANCES]]


def _over_all_members(
    pairwise: Sequence[Theorem], others: Sequence[Theorem], terms: Sequence[Term]
) -> Iterator[Theorem]:
    """Where no member is singled out: each fact at two points, added up, and ‖u‖² ≤ 2‖u − v‖² + 2‖v‖² likewise."""
    sums = [term for term in terms if _is_over_members(term)]
    calls = [t for total in sums for t in subterms(total) if t.op == "symbol" and t.symbol.role == "family gradient"]
    at = dict.fromkeys(call.args[1] for call in calls if all(total.symbol not in call.args[1].free for total in sums))
    for x, y in permutations(at, 2) if len(at) == 2 else ():
        low, high, _ = sums[0].args
        yield from (rules.specialise(fact, (x,)) for fact in others if is_mean(fact.conclusion))
        yield from (summed(_I, low, high, rules.specialise(fact, (_I(), x, y))) for fact in pairwise)
        yield summed(_I, low, high, square(calls[0].symbol(_I(), x) - 2 * calls[0].symbol(_I(), y)))


def inherited(scope: Context, universals: Sequence[Theorem]) -> Iterator[Theorem]:
    """If f is the mean of the members, it has their bounds on the curvature, where those are the same for all."""
    identities = [u for u in universals if is_mean(u.conclusion)]
    for f in (u.conclusion.body.args[0].symbol for u in identities if u.conclusion.body.args[0].op == "symbol"):
        bounds = {u: b for u in universals if _is_pairwise(u.conclusion) and (b := _bound(u.conclusion))}
        convex = any(b.is_lower and _is_convex(scope, b) for b in bounds.values())
        for fact, bound in bounds.items():
            weak = convex and bound.is_lower and not _is_convex(scope, bound)
            if f.role == "C1" and _I not in bound.curvature.free and not weak:
                yield from filter(None, [_of_mean(scope, f, identities, fact, bound)])


@cache
def is_mean(formula: Term) -> bool:
    """∀x: f(x) = Σ…, or the same of the gradients."""
    variables, body = block(formula)
    return [v.sort for v in variables] == [VECTOR] and body.op == "eq" and any(map(_is_over_members, subterms(body)))


def _is_over_members(term: Term) -> bool:
    return term.op == "sum" and not indices(term)


def _of_mean(scope: Context, f: Symbol, identities: Sequence[Theorem], fact: Theorem, bound: Bound) -> Theorem | None:
    x, y = _X(), _Y()
    gap = f(y) - f(x) - inner(gradient(f, x), y - x)
    body = le(0, (gap if bound.is_lower else -gap) + bound.curvature * inner(y - x, y - x))
    low, high, _ = next(filter(_is_over_members, subterms(identities[-1].conclusion))).args

    def proof(small: Context) -> Theorem | None:
        total = summed(_I, low, high, rules.specialise(fact, (_I(), x, y)))
        values = (rules.specialise(identity, (point,)) for identity in identities for point in (x, y))
        theorem = small.follow(body, USUAL, total, *values)
        return theorem and generalised(theorem, (_X, _Y))

    return subgradients.remembered(scope, for_all((_X, _Y), body), proof)


@cache
def _is_about_each(formula: Term) -> bool:
    """As ∀i: ∇f_i(x*) = 0 is."""
    calls = (t for t in subterms(formula) if t.op == "symbol" and t.symbol.domain == (INT, VECTOR))
    return len(block(formula)[0]) == 1 and not formula.random and any(t.args[0] is formula.symbol() for t in calls)


@cache
def _member(formula: Term) -> Term:
    """The i of a fact ∀z about f_i(z) alone, as the optimality of its prox is. Of any other formula, the formula."""
    if [v.sort for v in block(formula)[0]] != [VECTOR] or formula.body.op != "le":
        return formula
    calls = (t for t in subterms(formula) if t.op == "symbol" and t.symbol.domain == (INT, VECTOR))
    return next((t.args[0] for t in calls if t.body is formula.symbol() and t.args[0].free <= formula.free), formula)


@cache
def _is_at_each_point(formula: Term) -> bool:
    """As ∀i, x: f_i(x) ≥ b is."""
    variables, body = block(formula)
    members = any(symbol.domain == (INT, VECTOR) for symbol in formula.free)
    return members and [v.sort for v in variables] == [INT, VECTOR] and body.op == "le" and not body.random


@cache
def _is_pairwise(formula: Term) -> bool:
    variables, body = block(formula)
    members = any(symbol.domain == (INT, VECTOR) for symbol in formula.free)
    return members and [v.sort for v in variables] == [INT, VECTOR, VECTOR] and body.op == "le" and not body.random


def _is_lipschitz(formula: Term) -> bool:
    return all(symbol.role != "family" for symbol in formula.free)


def _is_convex(scope: Context, bound: Bound) -> bool:
    return bound.curvature is ZERO or _is_strong(scope, bound)


def _is_strong(scope: Context, bound: Bound) -> bool:
    return bound.is_lower and bound.curvature is not ZERO and scope.prove(lt(bound.curvature, 0), EASY) is not None


@cache
def _bound(formula: Term) -> Bound | None:
    variables, body = block(formula)
    symbols = {symbol.role: symbol for symbol in formula.free}
    f, slope = symbols.get("family"), symbols.get("family gradient")
    if not (f and slope):
        return None
    i, x, y = _I(), _X(), _Y()
    value = normal(substitute(slack(body), dict(zip(variables, (i, x, y), strict=True))))
    gap = f(i, y) - f(i, x) - inner(slope(i, x), y - x)
    sign, curvature = coefficient_of(value, f(i, y)).constant(), coefficient_of(value, inner(y, y)).term()
    if sign not in (1, -1) or value - normal(gap * int(sign) + curvature * inner(y - x, y - x)):
        return None
    return Bound(gap, slope, sign == 1, curvature)


def _cocoercive(scope: Context, lower: Theorem, upper: Theorem, bound: Bound, L: Term) -> Theorem | None:
    """Compare both bounds at the point that a gradient step on f_i − ⟨∇f_i(x), ·⟩ reaches from y."""
    i, x, y = _I(), _X(), _Y()
    change = bound.slope(i, y) - bound.slope(i, x)
    body = le(inner(change, change), 2 * L * bound.gap)
    goal = for_all((_I, _X, _Y), body)

    def proof(small: Context) -> Theorem | None:
        z = y - change / L
        theorem = small.follow(body, USUAL, rules.specialise(lower, (i, x, z)), rules.specialise(upper, (i, y, z)))
        return theorem and generalised(theorem, (_I, _X, _Y))

    return subgradients.remembered(scope, goal, proof)


def _gradient_below_gap(scope: Context, floor: Theorem, upper: Theorem, bound: Bound) -> Theorem | None:
    """‖∇f_i(x)‖² ≤ 2L (f_i(x) − b), if f_i ≥ b everywhere, and so also after a gradient step."""
    i, x, L = _I(), _X(), normal.canonical(2 * bound.curvature)
    slope, gap = bound.slope(i, x), slack(rules.specialise(floor, (i, x)).conclusion)
    if [t.op for t in normal(gap).atoms() if _X in t.free] != ["symbol"]:
        return None
    body = le(inner(slope, slope), 2 * L * gap)

    def proof(small: Context) -> Theorem | None:
        z = x - slope / L
        theorem = small.follow(body, USUAL, rules.specialise(floor, (i, z)), rules.specialise(upper, (i, x, z)))
        return theorem and generalised(theorem, (_I, _X))

    return subgradients.remembered(scope, for_all((_I, _X), body), proof)
