"""The signs that can be seen at a glance, which is all that it takes to divide a hypothesis by a factor."""

from collections.abc import Iterable
from fractions import Fraction
from math import isqrt

from proofs.logic.build import absolute, slack, sqrt
from proofs.logic.normal import normal
from proofs.logic.polynomial import Monomial, Ratio
from proofs.logic.terms import Term

_NEVER_NEGATIVE = ("abs", "norm", "sqrt", "exp")


class Signs:
    """What follows from some inequalities between reals, by adding terms that are not negative."""

    def __init__(self, inequalities: Iterable[Term]) -> None:
        self._slacks = [normal(slack(inequality)) for inequality in inequalities]
        self._atoms: set[Term] = set()  # those that are not negative
        atoms = {atom for value in self._slacks for atom in value.atoms()}
        while new := {atom for atom in atoms - self._atoms if self._follows(Ratio.atom(atom))}:
            self._atoms |= new

    def sign(self, value: Ratio) -> int | None:
        """1 if the value is not negative, −1 if it is not positive, 0 if it is zero, and None if that is not seen."""
        if not value:
            return 0
        if self._termwise(value):
            return 1
        if self._termwise(-value):
            return -1
        coefficient, monomial, primitive = value.content()
        factors = [Ratio({monomial: coefficient}), Ratio(dict(primitive))]
        factors += [Ratio(dict(factor)) for factor, power in value.denominator.items() if power % 2]
        result = 1
        for factor in factors:
            if self._follows(-factor):
                result = -result
            elif not self._follows(factor):
                return 1 if self._follows(value) else -1 if self._follows(-value) else None
        return result

    def at_most(self, a: Term, b: Term) -> bool:
        return a is b or self.sign(normal(b) - normal(a)) in (0, 1)

    def root(self, square: Ratio) -> Ratio:
        """The square root, with no root sign if the square is written as one."""
        if not square:
            return square
        coefficient, monomial, primitive = square.content()
        number = Fraction(isqrt(abs(coefficient.numerator)), isqrt(coefficient.denominator))
        if number**2 != coefficient or len(primitive) > 1 or square.denominator or any(n % 2 for _, n in monomial):
            return normal(sqrt(square.term()))
        base = Ratio({tuple((atom, n // 2) for atom, n in monomial): number})
        sign = self.sign(base)
        return base.scaled(sign) if sign else normal(absolute(base.term()))

    def _follows(self, value: Ratio) -> bool:
        """Whether the value is a multiple of one known slack, or of none, plus terms that are not negative."""
        if self._termwise(value):
            return True
        for known in self._slacks:
            ratios = {Fraction(c) / known.numerator[m] for m, c in value.numerator.items() if m in known.numerator}
            if any(self._termwise(value - known.scaled(ratio)) for ratio in ratios if ratio > 0):
                return True
        return False

    def _termwise(self, value: Ratio) -> bool:
        terms = [*value.numerator.items(), *(term for factor in value.denominator for term in factor)]
        return all(coefficient > 0 and self._not_negative(monomial) for monomial, coefficient in terms)

    def _not_negative(self, monomial: Monomial) -> bool:
        return all(n % 2 == 0 or atom in self._atoms or atom.op in _NEVER_NEGATIVE for atom, n in monomial)
