"""All that some hypotheses say of one map."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from proofs.classes.curvature import curvatures
from proofs.classes.growth import growth
from proofs.classes.optimality import chosen_slope
from proofs.classes.property import Kind, Property, is_function, subject_of
from proofs.classes.signs import Signs
from proofs.logic.build import ZERO, ZERO_VECTOR, gradient, maximum, minimum
from proofs.logic.clauses import Clause, clauses
from proofs.logic.companions import companion
from proofs.logic.normal import normal
from proofs.logic.polynomial import TooLargeError
from proofs.logic.substitution import substitute
from proofs.logic.terms import INT, VECTOR, Symbol, Term, subterms


@dataclass(frozen=True)
class Profile:
    """The best bound of each `Kind`, or None. For a family, a bound may mention `index`."""

    low: Term | None = None
    high: Term | None = None
    lipschitz: Term | None = None
    cocoercive: Term | None = None
    slope: Term | None = None
    floors: tuple[Term, ...] = ()  # with f(p) for each minimiser p
    minimisers: tuple[Term, ...] = ()
    dominance: tuple[Term, Term] | None = None  # the m and b of ‖∇f(x)‖² ≥ 2m (f(x) − b)
    convex: bool = False  # or monotone: whether `low` is seen to be at least 0
    index: Symbol | None = None


def properties(hypotheses: Iterable[Term]) -> dict[Clause, tuple[Property, ...]]:
    """What each clause says, of those that say something of a map at every point."""
    return _properties(tuple(hypotheses))


def profile(hypotheses: Iterable[Term], subject: Symbol) -> Profile:
    return _profile(tuple(hypotheses), subject)


@lru_cache(maxsize=1024)
def _properties(hypotheses: tuple[Term, ...]) -> dict[Clause, tuple[Property, ...]]:
    signs = _signs(hypotheses)
    universal = (clause for hypothesis in hypotheses for clause in clauses(hypothesis) if clause.variables)
    return {clause: found for clause in universal if (found := _read(clause, signs))}


@lru_cache(maxsize=1024)
def _signs(hypotheses: tuple[Term, ...]) -> Signs:
    """From the inequalities between constants, and between the constants of a family's members."""
    plain = (c for h in hypotheses for c in clauses(h) if all(v.sort is INT for v in c.variables))
    relations = (c.body for c in plain if c.body.op in ("le", "lt") and (c.variables or not c.guards))
    return _shared_signs(tuple(r for r in relations if not any(t.sort is VECTOR for t in subterms(r))))


_shared_signs = lru_cache(maxsize=256)(Signs)  # one object for equal inequalities, so that `_read` remembers more


@lru_cache(maxsize=4096)
def _read(clause: Clause, signs: Signs) -> tuple[Property, ...]:
    subject = subject_of(clause.body) or next(filter(None, map(subject_of, clause.guards)), None)
    if subject is None or clause.body.op != "le" or clause.body.random:
        return ()
    with suppress(TooLargeError, ZeroDivisionError):
        clause = _at_chosen_slopes(clause)
        indices = {v for v in clause.variables if v.sort is INT}
        conditional = any(guard.free.isdisjoint(clause.variables) for guard in clause.guards)
        if not conditional and len(indices) == subject.domain.count(INT):
            return tuple(curvatures(clause, subject, signs) or growth(clause, subject, signs))
    return ()


def _at_chosen_slopes(clause: Clause) -> Clause:
    """What is said of every g ∈ ∂f(x), or of every g ∈ A(x), said of one."""
    for guard in clause.guards:
        equation = chosen_slope(guard)
        if equation and (slope := equation.args[0]).op == "symbol" and slope.symbol in clause.variables:
            variables = tuple(v for v in clause.variables if v is not slope.symbol)
            guards = tuple(g for g in clause.guards if g is not guard)
            rest = Clause(variables, guards, substitute(clause.body, {slope.symbol: equation.args[1]}))
            return _at_chosen_slopes(rest)
    return clause


@lru_cache(maxsize=1024)
def _profile(hypotheses: tuple[Term, ...], subject: Symbol) -> Profile:
    signs, own = _signs(hypotheses), {c: ps for c, ps in _properties(hypotheses).items() if ps[0].subject is subject}
    index = next((v for clause in own for v in clause.variables if v.sort is INT), None)

    def values(kind: Kind) -> list[Term]:
        found = ((c, p.value) for c, said in own.items() for p in said if p.kind is kind)
        renamed = (substitute(v, {i: index() for i in c.variables if index and i.sort is INT}) for c, v in found)
        return list(dict.fromkeys(renamed))

    def greatest(kind: Kind) -> Term | None:
        return _best(values(kind), lambda a, b: signs.at_most(b, a), maximum)

    def least(kind: Kind) -> Term | None:
        return _best(values(kind), signs.at_most, minimum)

    low, floors = greatest(Kind.LOW), values(Kind.FLOOR)
    convex = any(signs.at_most(ZERO, bound) for bound in values(Kind.LOW))
    minimisers = [*values(Kind.MINIMISER), *_attained(hypotheses, subject, floors, convex)]
    floors += [subject(point) for point in minimisers if len(subject.domain) == 1]
    dominance = [(p.value, p.base) for said in own.values() for p in said if p.base is not None]
    return Profile(
        low=low,
        high=least(Kind.HIGH),
        lipschitz=least(Kind.LIPSCHITZ),
        cocoercive=greatest(Kind.COCOERCIVE),
        slope=least(Kind.SLOPE),
        floors=tuple(dict.fromkeys(floors)),
        minimisers=tuple(dict.fromkeys(minimisers)),
        dominance=dominance[0] if dominance else None,
        convex=convex,
        index=index,
    )


def _best(bounds: list[Term], as_good: Callable[[Term, Term], bool], extreme: Callable[..., Term]) -> Term | None:
    """The extreme of those bounds that no other is seen to beat."""
    kept: list[Term] = []
    for bound in bounds:
        if not any(as_good(other, bound) for other in kept):
            kept = [*(other for other in kept if not as_good(bound, other)), bound]
    return extreme(*kept) if kept else None


def _attained(hypotheses: tuple[Term, ...], f: Symbol, floors: list[Term], convex: bool) -> Iterator[Term]:
    """The points at which an equation puts f on its floor, or makes a convex f stationary."""
    if not is_function(f) or len(f.domain) > 1:
        return
    for equation in (h for h in hypotheses if h.op == "eq" and not h.random):
        for side, other in (equation.args, equation.args[::-1]):
            if side.op == "symbol" and side.symbol is f and normal.canonical(other) in floors:
                yield side.body
            elif side.args and side.sort is VECTOR and side.body.sort is VECTOR and convex and other is ZERO_VECTOR:
                slope = gradient(f, side.body) if f.role == "C1" else companion(f, "subgradient")(side.body)
                if side is slope:
                    yield side.body
