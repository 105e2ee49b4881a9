"""What one relation between two values means."""

from proofs.logic import build
from proofs.logic.convergence import all_of, existence
from proofs.logic.randomness import known_at
from proofs.logic.terms import REAL, VECTOR, SortError, Term, make, subterms
from proofs.reader.limits import compare_extended, refuse_limits, tends_to
from proofs.reader.maps import is_operator
from proofs.reader.values import (
    Extended,
    Infinity,
    MixUpError,
    Region,
    Value,
    VectorLimit,
    alike,
    as_matrix,
    as_sort,
    describe,
    is_matrix,
    is_scalar,
    is_vector,
    variable,
)

_REVERSED = {r"\ge": r"\le", ">": "<", r"\succeq": r"\preceq", r"\succ": r"\prec"}
_OPS = {r"\le": "le", "<": "lt", "=": "eq", r"\ne": "ne"}


def relate(sign: str, left: Value, right: Value) -> Term:
    if sign in _REVERSED:
        sign, left, right = _REVERSED[sign], right, left
    if sign in _OPS and (isinstance(left, Infinity) or isinstance(right, Infinity)):
        return compare_extended(_OPS[sign], left, right)
    needed = [existence(side) for side in (left, right) if isinstance(side, Term)]
    meaning = _meaning(sign, left, right)
    return meaning if needed.count(build.TRUE) == len(needed) else all_of(*needed, meaning)


def implication(premise: Term, conclusion: Term) -> Term:
    """X ≥ 0 ⟹ E[X] ≥ 0 is about every path of X: a premise that the conclusion averages over holds almost surely.

    A premise about numbered terms alone, such as g₀ ≥ 0, names an event of a process, and is read path by path.
    """
    means = [term for term in subterms(conclusion) if term.op == "expectation"] if premise.random else []
    times = [time for mean in means if known_at(conclusion, time := mean.args[0] if mean.args[1:] else None)]

    def is_averaged(part: Term) -> bool:
        random = [term for term in subterms(part) if term.op == "symbol" and term.symbol.random]
        numbered = all(term.args and term.body.op == "number" for term in random)
        return not numbered and any(not known_at(part, time) for time in times)

    parts = build.conjuncts(premise)
    if times and any(map(is_averaged, parts)):
        premise = build.conjunction(*(make("surely", part) if is_averaged(part) else part for part in parts))
    return build.implies(premise, conclusion)


def _meaning(sign: str, left: Value, right: Value) -> Term:
    if sign in (r"\in", r"\notin"):
        if isinstance(right, Term) and is_vector(right) and any(map(is_operator, right.free)):
            return _meaning("=" if sign == r"\in" else r"\ne", left, right)  # a single value is a set with one member
        if not isinstance(right, Region):
            raise SortError(f"expected a set after {sign}, but this is {describe(right)}")
        member = right.contains(as_sort(left, right.sort))
        return member if sign == r"\in" else build.negation(member)
    if isinstance(left, Term) and isinstance(right, Term) and sign in _OPS:
        return _between_terms(sign, left, right)
    for point, region in ((left, right), (right, left)):
        if sign == "=" and isinstance(region, Region) and region.only:
            member = as_sort(point, region.sort)
            return build.conjunction(region.contains(member), region.only(member))
    if sign in (r"\preceq", r"\prec") or is_matrix(left) or is_matrix(right):
        return _between_matrices(sign, left, right)
    if isinstance(left, Extended) or isinstance(right, Extended):
        return compare_extended(_OPS[sign], left, right)
    for one, other in ((left, right), (right, left)):
        if sign == "=" and isinstance(one, VectorLimit):
            return tends_to(one.index, one.body, other)
    return _between_terms(sign, left, right)


def _between_terms(sign: str, left: Value, right: Value) -> Term:
    if sign in (r"\le", "<"):
        return make(_OPS[sign], as_sort(left, REAL), as_sort(right, REAL))
    if build.ZERO not in (left, right) and is_scalar(left) != is_scalar(right) and is_vector(left) != is_vector(right):
        raise MixUpError(f"cannot compare {describe(left)} with {describe(right)}", left, right)
    return make(_OPS[sign], *alike(left, right))


def _between_matrices(sign: str, left: Value, right: Value) -> Term:
    if sign in (r"\le", "<"):
        raise SortError(r"matrices are ordered by \preceq and \prec")
    a, b = as_matrix(left), as_matrix(right)
    refuse_limits(a.body, b.body)
    v = variable("v", VECTOR, a.body, b.body)
    if sign in _OPS:
        equal = build.forall(v, build.eq(a(v()), b(v())))
        return equal if sign == "=" else build.negation(equal)
    forms = [build.ZERO if m.body is build.ZERO_VECTOR else build.inner(v(), m(v())) for m in (a, b)]
    if sign == r"\preceq":
        return build.forall(v, build.le(*forms))
    return build.forall(v, build.lt(*forms), build.ne(v(), build.ZERO_VECTOR))
