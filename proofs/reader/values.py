"""What a piece of a formula can stand for besides a term, and arithmetic on it all.

Matrices, rows, sets and extended reals exist only while a formula is read: each relation turns them into terms.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

from proofs.logic import build
from proofs.logic.build import ZERO, ZERO_VECTOR
from proofs.logic.calculus import gradient_of
from proofs.logic.convergence import existence
from proofs.logic.substitution import substitute
from proofs.logic.terms import BOOL, INT, REAL, SCALARS, VECTOR, Sort, SortError, Symbol, Term, fits
from proofs.reader.evidence import if_evident
from proofs.reader.size import MAX_MATRIX_POWER, checked

SLOT = Symbol("•", VECTOR)  # no author can write it, so no binder captures it
PI = Symbol(r"\pi", REAL, role="constant")  # the hypotheses that it brings say which real it is


@dataclass(frozen=True)
class Linear:
    """A matrix or a row, as its value at SLOT."""

    body: Term
    symmetric: bool = False

    def __call__(self, vector: Term) -> Term:
        return checked(substitute(self.body, {SLOT: vector}))


@dataclass(frozen=True)
class Region:
    """A set, as the formula that says that a point is in it."""

    sort: Sort
    contains: Callable[[Term], Term]
    only: Callable[[Term], Term] | None = None  # that no other point is in it, if = may stand for both


@dataclass(frozen=True)
class Extended:
    """An extended real, such as a limsup, as the formulas that compare it with a real."""

    at_most: Callable[[Term], Term]
    at_least: Callable[[Term], Term]
    mentions: Term  # has all its free symbols
    below_infinity: Term | None = None  # a simpler way to say "at most some real"
    above_minus_infinity: Term | None = None


@dataclass(frozen=True)
class Infinity:
    sign: int


@dataclass(frozen=True)
class VectorLimit:
    index: Symbol
    body: Term


@dataclass(frozen=True)
class Order:
    """O(bound), or o(bound), perhaps added to a term."""

    bound: Term
    little: bool
    centre: Term | None = None


@dataclass(frozen=True)
class Barred:
    """A vector between single bars: the inside of ||v||."""

    vector: Term


Value: TypeAlias = Term | Linear | Region | Extended | Infinity | VectorLimit | Order | Barred

IDENTITY = Linear(SLOT(), symmetric=True)

_KINDS = {
    Region: "a set",
    Extended: "an extended real (only a real may be added to it)",
    Infinity: "infinity",
    VectorLimit: "a limit of vectors (it must stand alone on its side of =)",
    Order: "an order of growth (it must stand alone on the right of =)",
    Barred: r"a vector in single bars (its norm is \|v\|)",
}


class MixUpError(SortError):
    """Values of the wrong kinds. The hint is empty, unless one of them is a thing that authors take for another."""

    def __init__(self, problem: str, *values: Value) -> None:
        super().__init__(problem)
        self.hint = next(filter(None, map(_usual_mix_up, values)), "")


def _usual_mix_up(value: Value) -> str:
    if isinstance(value, Region) and value.sort is VECTOR:
        return r"A set is not a vector. Declare a vector u, and say that it is a member: u \in A(x), or u \in C."
    if not isinstance(value, Term) or value.op != "symbol" or value.symbol.domain[-1:] != (VECTOR,):
        return ""
    name = value.symbol.name
    if value.symbol.role == "operator":
        return f"{name} is an operator, so its values are vectors. One with real values goes under `functions`."
    if value.sort is REAL:
        return f"{name} is a function, so its values are reals. One with vectors for values goes under `operators`."
    return ""


def describe(value: Value | Sort) -> str:
    if isinstance(value, Linear):
        return "a matrix" if is_matrix(value) else "a transposed vector"
    if isinstance(value, Term | Sort):
        sort = value.sort if isinstance(value, Term) else value
        return "an integer" if sort is INT else f"a {sort}"
    return _KINDS[type(value)]


def symbols_of(value: Value) -> frozenset[Symbol]:
    """The free symbols."""
    match value:
        case Term():
            return value.free
        case Linear(term) | Order(term) | Barred(term) | Extended(mentions=term):
            return term.free - {SLOT}
        case VectorLimit(index, body):
            return body.free - {index}
        case Region(sort, contains):
            probe = Symbol(SLOT.name, sort)
            return contains(probe()).free - {probe}
    return frozenset()


def is_scalar(value: Value) -> bool:
    return isinstance(value, Term) and value.sort in SCALARS


def is_vector(value: Value) -> bool:
    return isinstance(value, Term) and value.sort is VECTOR


def is_matrix(value: Value) -> bool:
    return isinstance(value, Linear) and value.body.sort is VECTOR


def as_sort(value: Value, sort: Sort) -> Term:
    if value is ZERO and sort is VECTOR:
        return ZERO_VECTOR
    if isinstance(value, Term) and (value.sort is sort or fits(value.sort, sort)):
        return value
    raise MixUpError(f"expected {describe(sort)}, but this is {describe(value)}", value)


def as_quantity(value: Value) -> Term:
    """A real or a vector."""
    return as_sort(value, VECTOR if is_vector(value) else REAL)


def as_matrix(value: Value) -> Linear:
    if value in (ZERO, ZERO_VECTOR):
        return Linear(ZERO_VECTOR, symmetric=True)
    if isinstance(value, Linear) and is_matrix(value):
        return value
    raise SortError(f"expected a matrix, such as a multiple of I, but this is {describe(value)}")


def alike(*values: Value) -> list[Term]:
    """All as reals, or all as vectors."""
    sort = VECTOR if any(map(is_vector, values)) else REAL
    return [as_sort(value, sort) for value in values]


def magnitude(term: Term) -> Term:
    return build.norm(term) if term.sort is VECTOR else build.absolute(term)


def check_addition(left: Value, right: Value) -> None:
    if (is_vector(left) and is_vector(right)) or (is_scalar(left) and is_scalar(right)):
        return
    kinds = {"a real" if is_scalar(v) else describe(v) for v in (left, right) if v is not ZERO}
    of_vectors = all(v.sort is VECTOR for v in (left, right) if isinstance(v, Region))
    shifted = kinds <= {"a set", "a vector"} and of_vectors
    shifted |= kinds == {"a real", _KINDS[Extended]}
    if not (shifted or (len(kinds) <= 1 and kinds <= {"a real", "a vector", "a matrix", "a transposed vector"})):
        raise MixUpError(f"cannot add {describe(right)} to {describe(left)}", left, right)


def total(summands: list[Value]) -> Value:
    """The sum of values that have passed `check_addition`."""
    if set(map(type, summands)) == {Term}:
        return build.add(*alike(*summands))
    regions = [v for v in summands if isinstance(v, Region)]
    if regions:
        shifts = [as_sort(v, VECTOR) for v in summands if not isinstance(v, Region)]
        return Region(VECTOR, lambda point: _in_sum(point, shifts, regions))
    extended = [v for v in summands if isinstance(v, Extended)]
    if extended:
        return _shifted(extended[0], build.add(*(as_sort(v, REAL) for v in summands if v is not extended[0])))
    maps = [v for v in summands if isinstance(v, Linear)]
    if maps:
        return Linear(build.add(*(m.body for m in maps)), all(m.symmetric for m in maps))
    return build.add(*alike(*summands))


def _shifted(value: Extended, shift: Term) -> Extended:
    if existence(shift) is not build.TRUE:
        raise SortError("a limit cannot be added to an extended real")
    return replace(
        value,
        at_most=lambda c: value.at_most(c - shift),
        at_least=lambda c: value.at_least(c - shift),
        mentions=_mentioning(value.mentions, shift),
    )


def _mentioning(term: Term, other: Term) -> Term:
    """A formula with the free symbols of both."""
    return build.conjunction(term if term.sort is BOOL else build.eq(term, term), build.eq(other, other))


def _in_sum(point: Term, shifts: list[Term], regions: list[Region]) -> Term:
    """A point is in a sum of sets if it is in the last one, once some member of each other one is taken from it."""
    first, *others = regions
    if not others:
        shift = build.add(*shifts)
        return first.contains(-shift if point is ZERO_VECTOR else point - shift)
    u = variable("u", VECTOR, point, *shifts, *(region.contains(point) for region in regions))
    return build.exists(u, _in_sum(point, [*shifts, u()], others), first.contains(u()))


def negative(value: Value) -> Value:
    match value:
        case Term():
            pass
        case Infinity(sign):
            return Infinity(-sign)
        case Linear(body, symmetric):
            return Linear(-body, symmetric)
        case Region(sort, contains):
            return Region(sort, lambda point: contains(-point))
        case Extended(at_most, at_least, mentions, below, above):
            return Extended(lambda c: at_least(-c), lambda c: at_most(-c), mentions, above, below)
    return -as_quantity(value)


class Product:
    """Factors from left to right. Reals commute with everything, so they are set aside."""

    def __init__(self, first: Value) -> None:
        self.scalars: list[Term] = []
        self.rest: Value | None = None
        self.dotted = False  # a \cdot follows the last vector
        self.times(first)

    def times(self, factor: Value) -> None:
        if self.rest is not None and not is_scalar(factor):
            left = transpose(self.rest) if self.dotted and is_vector(self.rest) else self.rest
            factor, self.rest = _composed(left, factor), None
        if isinstance(factor, Term) and factor.sort in SCALARS:
            self.scalars.append(factor)
        else:
            self.rest, self.dotted = factor, False

    def value(self) -> Value:
        rest = self.rest
        if rest is None or not self.scalars:
            return build.mul(*self.scalars) if rest is None else rest
        if isinstance(rest, Linear):
            return Linear(build.mul(*self.scalars, rest.body), rest.symmetric)
        if isinstance(rest, Region):
            return _scaled(build.mul(*self.scalars), rest)
        if not is_vector(rest):
            raise SortError(f"cannot multiply {describe(rest)}")
        return build.mul(*self.scalars, as_sort(rest, VECTOR))


def _scaled(factor: Term, region: Region) -> Region:
    """A set times a real. To divide by the real is simpler, but right only if it is not 0."""

    def contains(point: Term) -> Term:
        divided = region.contains(point / factor)
        member = variable("s", region.sort, divided)
        multiple = build.exists(member, build.eq(point, factor * member()), region.contains(member()))
        return if_evident(build.ne(factor, 0), divided, multiple)

    return Region(region.sort, contains)


def _composed(left: Value, right: Value) -> Value:
    if isinstance(left, Linear) and isinstance(right, Term) and is_vector(right):
        return left(right)
    if isinstance(left, Linear) and isinstance(right, Linear) and is_matrix(right):
        return Linear(left(right.body))
    if isinstance(left, Term) and is_vector(left) and isinstance(right, Linear) and not is_matrix(right):
        return Linear(right.body * left)
    advice = " (an inner product is u^T v)" if is_vector(left) and is_vector(right) else ""
    raise SortError(f"cannot multiply {describe(left)} by {describe(right)}{advice}")


def quotient(top: Value, bottom: Value) -> Value:
    if not is_scalar(bottom):
        raise SortError(f"cannot divide by {describe(bottom)}")
    if isinstance(top, Linear):
        return Linear(top.body / as_sort(bottom, REAL), top.symmetric)
    return as_quantity(top) / as_sort(bottom, REAL)


def transpose(value: Value) -> Value:
    if isinstance(value, Term) and is_vector(value):
        return Linear(build.inner(value, SLOT()))
    if isinstance(value, Linear) and value.symmetric:
        return value
    if isinstance(value, Linear) and is_matrix(value):  # Mᵀw is the gradient of ⟨w, M v⟩ in v
        w = variable("•w", VECTOR, value.body)
        _, image = gradient_of(build.inner(w(), value.body), SLOT).args  # the first summand, through w, is 0
        return Linear(substitute(image, {w: SLOT()}))
    raise SortError(f"only a vector or a matrix is transposed, and this is {describe(value)}")


def power(base: Value, exponent: Term) -> Value:
    if not is_matrix(base):
        if not is_scalar(base):
            advice = r" (its squared norm is \|v\|^2)" if is_vector(base) else ""
            raise SortError(f"cannot raise {describe(base)} to a power{advice}")
        return checked(as_sort(base, REAL) ** exponent)
    if exponent.op != "number" or exponent.sort is not INT or not 0 <= exponent.value <= MAX_MATRIX_POWER:
        raise SortError(f"a matrix has only the powers 0 to {MAX_MATRIX_POWER} (for an inverse, assume H y = x)")
    matrix, body = as_matrix(base), SLOT()
    for _ in range(int(exponent.value)):
        body = matrix(body)
    return Linear(body, matrix.symmetric)


def variable(name: str, sort: Sort, *avoid: Term) -> Symbol:
    """A variable that is free in none of `avoid`."""
    return build.fresh(name, Symbol("", sort), *avoid)


def is_formula(value: Value) -> bool:
    return isinstance(value, Term) and value.sort is BOOL
