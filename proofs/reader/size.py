"""Limits on input, far above real use. They keep every later pass over a term quick and shallow."""

from fractions import Fraction
from functools import cache
from math import prod

from proofs.logic.terms import SortError, Term

MAX_FILE = 10_000_000  # characters
MAX_FORMULA = 20_000  # characters
MAX_NESTING = 40  # brackets, scripts and quantifiers
MAX_DIGITS = 400
MAX_DEGREE = 10_000  # and so the greatest exponent
MAX_MATRIX_POWER = 12
MAX_DEPTH = 150  # of a term, with its abbreviations expanded
MAX_NODES = 200_000


def checked(term: Term) -> Term:
    _size(term)
    return term


@cache
def _size(term: Term) -> tuple[int, int, int]:
    """Its depth, its nodes and its degree. Numbers count towards the degree, since their powers cost digits."""
    depths, counts, degrees = zip(*map(_size, term.args), strict=True) if term.args else ((0,), (0,), (1,))
    depth, nodes, degree = 1 + max(depths), 1 + sum(counts), max(degrees)
    if term.op == "number":
        degree += max(abs(term.value.numerator), term.value.denominator).bit_length() // 64
    elif term.op in ("mul", "inner"):
        degree = sum(degrees)
    elif term.op in ("power", "real_power"):
        degree = degrees[0] * max(1, abs(int(_estimate(term.args[1]))))
    if degree > MAX_DEGREE:
        raise SortError(f"the exponent or degree is above the limit of {MAX_DEGREE}")
    if depth > MAX_DEPTH or nodes > MAX_NODES:
        raise SortError(f"written out, this passes the limit of {MAX_DEPTH} levels or {MAX_NODES} operations")
    return depth, nodes, degree


@cache
def _estimate(term: Term) -> Fraction:
    """The value of arithmetic on numbers, with 1 for each symbol. The term has passed `_size`, so this is quick."""
    if term.op == "number":
        return term.value
    values = [] if term.op == "symbol" else [_estimate(a) for a in term.args]
    match term.op, values:
        case "add", _:
            return Fraction(sum(values))
        case "mul", _:
            return Fraction(prod(values))
        case "inverse", [a] if a:
            return 1 / a
        case (("power" | "real_power"), [a, n]) if a:
            return a ** int(n)
    return max([Fraction(1), *map(abs, values)])
