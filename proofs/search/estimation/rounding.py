"""Exact numbers near those in floats."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from math import lcm
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from flint import fmpz_mat, nmod_mat
from scipy.linalg import qr

from proofs.kernel.run.balls import cleared
from proofs.search.estimation.numbers import simplest_ratio
from proofs.search.estimation.program import Program
from proofs.search.estimation.solving import Solution
from proofs.search.polynomials.rational import Floats

SIMPLE = 10**60  # the greatest denominator of a value that is tried as the exact one
_ZERO = Fraction(0)
_PRIME = 2**61 - 1
_CHANCE = 0.05
_SHARES = (0.15, 0.015, 2, 0.001, 5e-5)  # of the root of the gap, by which an entry of a worst case may be off

Equations = Sequence[
    Sequence[int]
]  # each with the coefficients of the unknowns, and then its right side; none is 0 = 0


class Span(NamedTuple):
    """Rational vectors, by their entries in the basis. Each is 1 at its own pivot and 0 at the others'."""

    vectors: list[list[Fraction]]
    pivots: list[int]


def spans(program: Program, solution: Solution) -> Iterator[Span]:
    """Guesses at the span of the worst cases. At a tight bound, every square vanishes on it."""
    if not solution.face.kept.any():
        yield Span([], [])
        return
    sizes, vectors = np.linalg.eigh(solution.gram)
    opposed = (vectors * (solution.residual @ vectors)).sum(axis=0)
    noise = np.maximum(opposed / abs(solution.residual).max(initial=1e-3), max(1e-7, 10 * solution.error))
    span = vectors[:, sizes / sizes[-1] > noise].T.copy()
    pivots = []
    for n, row in enumerate(span):
        pivots.append(int(np.argmax(abs(row) > 0.5 * abs(row).max())))
        row /= row[pivots[-1]]
        span -= np.outer(span[:, pivots[-1]] * (np.arange(len(span)) != n), row)
    seen = []
    for share in _SHARES[: -1 if solution.rough else None]:
        tolerance = share * max(solution.error, 1e-9) ** 0.5
        lengths = (program.lengths / program.lengths[pivot] for pivot in pivots)
        found = [_rational(row, own, tolerance) for row, own in zip(span, lengths, strict=True)]
        guess, doubts = [vector for vector, _ in found], [doubt for _, own in found for doubt in own]
        common = lcm(*[x.denominator for vector in guess for x in vector])
        line = len(guess) == 1  # it is cheap to try, and may save solving again
        likely = (line and solution.rough) or 2 * (sum(doubts) - line) <= len(doubts)
        if likely and guess not in seen and common ** max(len(guess), 2) <= SIMPLE**2:  # the values are longer still
            seen.append(guess)
            yield Span(guess, pivots)


def _rational(row: Floats, lengths: Floats, tolerance: float) -> tuple[list[Fraction], list[bool]]:
    """Each entry in its simplest way: by itself, over the denominator so far, or as a multiple of the one before.

    Also says of each distinct entry whether any number would have a fraction as simple so near.
    """
    result, doubts, last, common = [], dict[tuple[int, int], bool](), Fraction(1), 1
    for entry, length in zip((row * lengths).tolist(), lengths.tolist(), strict=True):
        width, ways, (top, bottom) = tolerance * length, [], last.as_integer_ratio()
        if (nothing := abs(entry) <= 1.01 * width) or abs(entry - top / bottom) <= width:  # most entries are such
            result.append(_ZERO if nothing else last)
            continue
        for a, b in dict.fromkeys([(1, 1), (top, bottom), (1, common if common < _CHANCE / width else 1)]):
            times, relative = entry * b / a, width * b / abs(a)
            p, q = simplest_ratio(times - relative, times + relative)
            ways.append((abs(p) * q, q * q * relative, p * a, q * b))
        *_, top, bottom = min(ways, key=itemgetter(0))
        result.append(last := Fraction(top, bottom))
        common = lcm(common, last.denominator)
        doubts.setdefault(last.as_integer_ratio(), min([way[1] for way in ways]) > _CHANCE)
    return result, list(doubts.values())


def _corrected(equations: Equations, guess: Floats) -> Floats:
    """A solution in floats. Each unknown moves in proportion to its size, and so keeps its sign."""
    if not equations:
        return guess
    table = np.array([[int(entry) / most for entry in row] for row in equations for most in [int(max(map(abs, row)))]])
    table[:, :-1] *= guess
    table /= abs(table).max(axis=1, keepdims=True) + 1e-300
    change = np.linalg.lstsq(table[:, :-1], table[:, -1] - table[:, :-1].sum(axis=1), rcond=1e-12)[0]
    return np.asarray(guess * (1 + change))


def nearest(equations: Equations, guess: Floats) -> tuple[Floats, Floats]:
    """The nearest solution in floats, and a size for each unknown: the greater, the better it can absorb an error."""
    if not equations:
        return guess, guess
    table = np.array([[int(entry) / most for entry in row] for row in equations for most in [int(max(map(abs, row)))]])
    change = np.linalg.lstsq(table[:, :-1], table[:, -1] - table[:, :-1] @ guess, rcond=1e-13)[0]
    _, order = qr(table[:, :-1], mode="r", pivoting=True)
    return guess + change, np.argsort(order[::-1]).astype(np.float64) + 1


def solved(
    rows: Equations, guess: Floats, sizes: Floats, rounded: Callable[[float], Fraction], mend: bool = False
) -> list[Fraction] | None:
    """An exact solution near the guess. The unknowns of least size are rounded, and the others follow.

    With `mend`, the guess is first corrected in floats, so that those which follow need not take all of its error.
    """
    order = np.argsort(-abs(sizes), kind="stable").tolist()
    if not rows:
        return list(map(rounded, guess.tolist()))
    matrix = fmpz_mat([[*map(row.__getitem__, order), row[-1]] for row in rows])
    pivots = _pivots(nmod_mat(matrix, _PRIME))  # there a wrong guess is found out without long numbers
    if len(order) in pivots:
        return None
    guess = _corrected(rows, guess) if mend and len(pivots) < len(order) else guess
    values = [_ZERO if n in pivots else rounded(x) for n, x in enumerate(guess[order].tolist())]
    numerators, denominator = cleared([*values, -1])
    columns = fmpz_mat(len(order) + 1, len(pivots) + 1)  # it picks the pivots' columns, and sums the others
    for place, pivot in enumerate(pivots):
        columns[pivot, place] = 1
    for n, numerator in enumerate(numerators):
        columns[n, len(pivots)] = numerator
    reduced, common, rank = (matrix * columns).rref()
    for place, pivot in enumerate(pivots):
        values[pivot] = Fraction(int(reduced[place, len(pivots)]), -int(common) * denominator)
    return [values[n] for n in sorted(range(len(order)), key=order.__getitem__)] if rank == len(pivots) else None


def _pivots(matrix: nmod_mat) -> list[int]:
    """The columns that do not depend on earlier ones."""
    reduced, rank = matrix.rref()
    pivots = [-1]
    for line in range(rank):
        pivots.append(next(n for n in range(pivots[-1] + 1, matrix.ncols()) if reduced[line, n]))
    return pivots[1:]
