"""Matches a universal formula with a fact by solving for its real constants, whatever the fact's spelling."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import permutations

from proofs.logic.build import ZERO, ZERO_VECTOR, conjuncts, slack
from proofs.logic.normal import normal
from proofs.logic.polynomial import Monomial, Polynomial, Ratio, cancelled, total
from proofs.logic.substitution import substitute
from proofs.logic.terms import REAL, VECTOR, Symbol, Term
from proofs.search.matching import block

Match = tuple[tuple[int, ...], dict[Symbol, Term]]

_SCALE = Symbol("?scale", REAL)


@cache
def match(pattern: Term, fact: Term) -> Match | None:
    """An order of the pattern's variables, and values of its unknowns, that make it a multiple of the fact.

    The unknowns are the reals whose names start with "?".
    """
    variables, own = block(pattern)[0], block(fact)[0]
    if len(own) != len(variables) or not (is_inequality(pattern) and is_inequality(fact)):
        return None
    wanted = _shaped(pattern, tuple(range(len(variables))))
    for order in permutations(range(len(own))):
        if all(v.sort is variables[n].sort for v, n in zip(own, order, strict=True)):
            found = _shaped(fact, order)
            if found and found.keys() <= wanted.keys() and _may_vanish(wanted, wanted.keys() - found.keys()):
                unknowns = [_SCALE(), *(s() for s in sorted(pattern.free, key=repr) if _is_unknown(s))]
                scale = Ratio.atom(_SCALE())
                values = solve([c - scale * found.get(shape, Ratio({})) for shape, c in wanted.items()], unknowns)
                if values and values[_SCALE()] and (values.pop(_SCALE()).constant() or 1) > 0:
                    return order, {unknown.symbol: value.term() for unknown, value in values.items()}
    return None


@cache
def _shaped(formula: Term, order: tuple[int, ...]) -> dict[Monomial, Ratio]:
    """The slack of a universal inequality by its shapes, with each variable named by its place in the order."""
    variables, body = block(formula)
    common = [Symbol(f"#{v.sort}{n}", v.sort) for v, n in zip(variables, order, strict=True)]
    gap = slack(body.body if body.op == "implies" else body)
    return by_shape(normal(substitute(gap, {v: c() for v, c in zip(variables, common, strict=True)})), common)


def _may_vanish(coefficients: dict[Monomial, Ratio], shapes: Iterable[Monomial]) -> bool:
    return all(coefficients[shape].constant() is None for shape in shapes)


def _is_unknown(symbol: Symbol) -> bool:
    return symbol.name.startswith("?")


def is_inequality(formula: Term) -> bool:
    """Whether `match` can take it as a pattern."""
    body = block(formula)[1]
    return (body.body if body.op == "implies" else body).op in ("le", "lt")


def by_shape(value: Ratio, variables: Sequence[Symbol]) -> dict[Monomial, Ratio]:
    """The coefficient of each monomial in the atoms that mention the variables."""
    groups: dict[Monomial, Polynomial] = {}
    for monomial, coefficient in value.numerator.items():
        shape = tuple(p for p in monomial if not p[0].free.isdisjoint(variables))
        groups.setdefault(shape, {})[tuple(p for p in monomial if p not in shape)] = coefficient
    return {shape: cancelled(group, value.denominator) for shape, group in groups.items()}


def coefficient_of(value: Ratio, atom: Term) -> Ratio:
    terms = {tuple(p for p in m if p[0] is not atom): c for m, c in value.numerator.items() if (atom, 1) in m}
    return cancelled(terms, value.denominator)


def solve(equations: list[Ratio], unknowns: Sequence[Term]) -> dict[Term, Ratio] | None:
    """The one solution of linear equations."""
    values = {unknown: Ratio.atom(unknown) for unknown in unknowns}
    for unknown in unknowns:
        pivots = [(e, c) for e in equations if (c := coefficient_of(e, unknown))]
        if not pivots:
            return None
        pivot, coefficient = min(pivots, key=lambda pair: (pair[1].constant() is None, len(pair[0].numerator)))
        pivot *= coefficient.reciprocal()
        equations = [e - coefficient_of(e, unknown) * pivot for e in equations]
        values = {u: value - coefficient_of(value, unknown) * pivot for u, value in values.items()}
    solved = not any(equations) and not any(a in unknowns for value in values.values() for a in value.atoms())
    return values if solved else None


def bounds(formula: Term, x: Term) -> tuple[list[Term], list[Term]]:
    """The lower and the upper bounds on x among the conjuncts, and those under a quantifier that are free of it."""
    lower: list[Term] = []
    upper: list[Term] = []
    for part in conjuncts(formula):
        if part.op in ("le", "lt", "eq") and (x.sort is VECTOR) == (part.args[0].sort is VECTOR):
            value = normal(slack(part))
            slope = coefficient_of(value, x)
            root = (
                (Ratio.atom(x) - value * slope.reciprocal()).term(ZERO_VECTOR if x.sort is VECTOR else ZERO)
                if slope
                else x
            )
            if x.symbol not in root.free:
                (lower if all(c > 0 for c in slope.numerator.values()) else upper).append(root)
    return lower, upper


def weights_of(whole: dict[Term, Ratio], parts: list[dict[Term, Ratio]]) -> list[Term] | None:
    """The coefficients, none of them zero, that make one vector of some others. Each is given by its components."""
    basis = dict.fromkeys(v for part in parts for v in part)
    if not whole.keys() <= basis.keys():
        return None
    unknowns = [Symbol(f"?{n}", REAL)() for n in range(len(parts))]
    pairs = list(zip(map(Ratio.atom, unknowns), parts, strict=True))
    equations = [total(c * part[v] for c, part in pairs if v in part) - whole.get(v, Ratio({})) for v in basis]
    values = solve(equations, unknowns)
    if values is None or not all(values.values()):
        return None
    return [values[unknown].term() for unknown in unknowns]


def without_squared_roots(value: Ratio) -> Ratio:
    """The value with (√r)² read as r. It is a guess: nothing says here that r ≥ 0."""
    parts = []
    for monomial, coefficient in value.numerator.items():
        part = Ratio({(): coefficient}, value.denominator)
        for atom, n in monomial:
            part *= (
                normal(atom.body) ** (n // 2) * Ratio.atom(atom) ** (n % 2)
                if atom.op == "sqrt"
                else Ratio.atom(atom) ** n
            )
        parts.append(part)
    return total(parts)
