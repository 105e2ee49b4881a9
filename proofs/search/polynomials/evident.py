"""Signs that can be read off term by term, which is all that most denominators and roots need. Nothing is searched.

A polynomial is positive if its coefficients are, once each atom is measured from its known lower bound. A difference
P − Q with roots in it is positive if P² − Q² is. So √(c² + 4c) − c > 0 follows from c > 0. A constant such as √2 − 1
is enclosed.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, reduce
from operator import mul

from proofs import library
from proofs.kernel import rules
from proofs.kernel.arithmetic import Row, combine, distinct, modulo, reciprocal, square
from proofs.kernel.definitions import definition, enclosure
from proofs.kernel.theorem import KernelError, Theorem
from proofs.logic.build import FALSE, ONE, ZERO, le, lt, negation, slack
from proofs.logic.normal import simplify
from proofs.logic.polynomial import Ratio, expanded, inverted, lowest, product, total
from proofs.logic.substitution import Lambda
from proofs.logic.terms import BINDERS, INT, SCALARS, Symbol, Term, lift, subterms
from proofs.search.derived import by_contradiction, every, linear, next_integer, restated, split

Equations = tuple[Theorem, ...]

_DEEPEST = 8
_LONGEST = 60  # terms of a polynomial
_BITS = 48  # of an enclosure


class Evident:
    """What some facts about reals show at a glance. A fact is only filed, until a goal needs it."""

    def __init__(self, parent: Evident | None = None) -> None:
        self._stated: dict[Term, Theorem] = dict(parent._stated) if parent else {}
        self._bounds: dict[Term, Theorem] = dict(parent._bounds) if parent else {}  # c ≤ atom, or c < atom, with c ≥ 0
        self._equations: Equations = parent._equations if parent else ()
        self._proved: dict[Term, Theorem] = parent._proved if parent else {}  # in any scope
        self._failed: dict[Term, int] = {}  # in this scope, with the depth
        self.assumptions: frozenset[Term] = parent.assumptions if parent else frozenset()

    def knowing(self, theorems: Iterable[Theorem]) -> Evident:
        scope = Evident(self)
        for theorem in (part for whole in theorems for part in split(whole)):
            scope.assumptions |= theorem.hypotheses
            scope._add(theorem)
        return scope

    def _add(self, theorem: Theorem) -> None:
        formula = theorem.conclusion
        self._stated[formula] = theorem
        if formula.op not in ("le", "lt", "eq") or formula.args[0].sort not in SCALARS:
            return
        left, right = formula.args
        if formula.op == "eq" and left.op in ("symbol", "if"):
            self._equations += (theorem,)
        elif formula.op != "eq" and left.op == "number" and left.value >= 0 and right.op == "symbol":
            whole = formula.op == "lt" and left.sort is right.sort is INT
            self._bounds[simplify(right) if right.args else right] = (
                linear(le(left.value + 1, right), next_integer(theorem)) if whole else theorem
            )

    def equations(self, *terms: Term) -> Equations:
        """Those that may rewrite the terms. Any other would only make a normal form start afresh."""
        symbols, wanted = {s for term in terms for s in term.free}, set[Theorem]()
        while new := [e for e in self._equations if e not in wanted and _may_rewrite(e.conclusion.args[0], symbols)]:
            wanted.update(new)
            symbols.update(*[e.conclusion.free for e in new])
        return _acyclic(tuple(e for e in self._equations if e in wanted)) if wanted else ()

    def prove(self, goal: Term, depth: int = 0) -> Theorem | None:
        """A relation between reals, or a conjunction or disjunction of them."""
        known = self._stated.get(goal) or self._proved.get(goal)
        if known and known.hypotheses <= self.assumptions:
            return known
        if depth >= self._failed.get(goal, _DEEPEST + 1):
            return None
        if theorem := self._respelled(goal) or self._by_parts(goal, depth):
            self._proved[goal] = theorem
        else:
            self._failed[goal] = depth
        return theorem

    def _respelled(self, goal: Term) -> Theorem | None:
        alike = (fact for fact in self._stated if fact.op == goal.op and fact.free == goal.free)
        same = next((fact for fact in alike if simplify(fact) is simplify(goal)), None)
        return restated(goal, self._stated[same]) if same else None

    def _by_parts(self, goal: Term, depth: int) -> Theorem | None:
        if goal.op == "and":
            parts = every(self.prove(part, depth) for part in goal.args)
            return None if parts is None else rules.conjoin(parts)
        if goal.op == "or":
            found = next(filter(None, (self.prove(part, depth) for part in goal.args)), None)
            return found and rules.disjoin(goal, found)
        if goal.op not in ("le", "lt", "ne") or goal.args[0].sort not in SCALARS:
            return None
        if goal.op == "ne":
            less = self.prove(lt(*goal.args[::-1]), depth) or self.prove(lt(*goal.args), depth)
            return less and distinct(goal, less)
        theorem = self._sign(goal, depth + 1)
        return theorem and self._settled(theorem, depth + 1)

    def _settled(self, theorem: Theorem, depth: int) -> Theorem | None:
        """With each divisor that was cancelled shown not to be 0."""
        owed = sorted(theorem.hypotheses - self.assumptions, key=lambda formula: formula.key)
        if not owed:
            return theorem
        proofs = every(self.prove(formula, depth) for formula in owed)
        return None if proofs is None else rules.cut(theorem, proofs)

    def _sign(self, goal: Term, depth: int) -> Theorem | None:
        equations = self.equations(goal)
        value = modulo(equations)[0](slack(goal))
        if len(value.numerator) > _LONGEST:
            return None
        atoms = list(value.atoms())
        if choice := next((atom for atom in atoms if atom.op == "if"), None):
            cases = definition(choice)
            scopes = (self.knowing([rules.assume(case)]) for case in cases.conclusion.args)
            branches = every(scope.prove(goal, depth) for scope in scopes)
            return None if branches is None else rules.cases(goal, cases, branches)
        if atoms and not any(atom.free for atom in atoms) and (low := _positive_constant(value.term())):
            return linear(goal, low, equations=equations)
        poles = inverted(tuple(power for power in lowest(value.numerator) if power[1] < 0)) if value else ()
        if poles or value.denominator:
            return self._quotient(goal, value, Ratio(product({poles: 1}, expanded(value.denominator))), depth)
        return self._termwise(goal, value, depth) or self._by_squares(goal, value, depth)

    def _quotient(self, goal: Term, value: Ratio, bottom: Ratio, depth: int) -> Theorem | None:
        for signed in (bottom, -bottom):
            if below := self.prove(lt(0, signed.term()), depth):
                above = self.prove((lt if goal.op == "lt" else le)(0, (value * signed).term()), depth)
                return above and combine(goal, ((ONE, (above, reciprocal(below))),), self.equations(goal))
        return None

    def _termwise(self, goal: Term, value: Ratio, depth: int) -> Theorem | None:
        """That a root is not 0 takes a longer proof, so it is shown only if the goal needs it."""
        atoms = list(value.atoms())
        bounds = {atom: self._bounds.get(atom) or self._bound(atom, depth) for atom in atoms}
        shifts = {a: t.conclusion.args[0].value for a, t in bounds.items() if t and t.conclusion.args[0] is not ZERO}
        if shifts:  # from here on an atom stands for its excess over its bound
            value = _shifted(value, shifts)
        if any(c < 0 or any(n % 2 and not bounds[atom] for atom, n in m) for m, c in value.numerator.items()):
            return None
        rows = _rows(value, bounds)
        if goal.op == "lt" and () not in value.numerator and not _is_strict(rows):
            roots = (atom for atom in atoms if atom.op == "sqrt" and bounds[atom])
            rows = _rows(value, bounds | {a: t for a in roots if (t := self._positive_root(a, depth))})
            if not _is_strict(rows):
                return None
        return combine(goal, rows, self.equations(goal))

    def _bound(self, atom: Term, depth: int) -> Theorem | None:
        if atom.op == "sqrt":
            return next(iter(self._root(atom, depth)), None)
        return self._power(atom.args[0], atom.body, depth) if atom.op == "power" else None

    def _power(self, base: Term, exponent: Term, depth: int) -> Theorem | None:
        """1 ≤ aⁿ for 1 ≤ a and 0 ≤ n. For a number a, and 1 ≤ n, also a ≤ aⁿ."""
        if base.op == "number" and (before := self._at_least_one(base, exponent - 1, depth)):
            step = definition(before.conclusion.body)
            if is_defined := self.prove(step.conclusion.args[0], depth):
                rows = (base, (before,)), (-ONE, (rules.detach(step, is_defined),))
                return combine(le(base, base**exponent), rows, ())
        return self._at_least_one(base, exponent, depth)

    def _at_least_one(self, base: Term, exponent: Term, depth: int) -> Theorem | None:
        premises = every(self.prove(premise, depth) for premise in (le(1, base), le(0, exponent)))
        lemmas = library.with_role("power of at least one")
        if premises is None or not lemmas:
            return None
        symbols = lemmas[0].claim.symbols
        values = tuple((s, Lambda((), exponent if s.sort is INT else base)) for s in symbols)
        return reduce(rules.detach, premises, rules.instantiate(lemmas[0].theorem, values))

    def _positive_root(self, atom: Term, depth: int) -> Theorem | None:
        if (inside := self.prove(lt(0, atom.body), depth)) is None:
            return None
        sign, squared = self._root(atom, depth)
        rows = (ONE, (rules.assume(le(atom, 0)), sign)), (ONE, (inside,)), (-ONE, (squared,))
        return by_contradiction(lt(0, atom), combine(FALSE, rows, ()))

    def _root(self, atom: Term, depth: int) -> list[Theorem]:
        """0 ≤ √a, and √a √a = a."""
        defined = self.prove(le(0, atom.body), depth)
        return split(rules.detach(definition(atom), defined)) if defined else []

    def _by_squares(self, goal: Term, value: Ratio, depth: int) -> Theorem | None:
        root = next((atom for atom in value.atoms() if atom.op == "sqrt"), None)
        if root is None or any(dict(monomial).get(root, 1) > 1 for monomial in value.numerator):
            return None
        strict, equations = goal.op == "lt", self.equations(goal)
        both = Ratio({monomial: max(c, -c) for monomial, c in value.numerator.items()})
        squares = {m: c for m, c in (value * both).numerator.items() if dict(m).get(root) == 2}
        share = Ratio(squares) * Ratio.atom(root) ** -2
        difference = value * both + share * (modulo(equations)[0](root.body) - Ratio.atom(root) ** 2)
        if root in difference.atoms():
            return None
        meaning = self._root(root, depth)
        apart = self.prove((lt if strict else le)(0, difference.term()), depth)
        together = apart and self._termwise((le if strict else lt)(0, both.term()), both, depth)
        if not (meaning and apart and together):
            return None
        rows = (ONE, (apart,)), (ONE, (rules.assume(negation(goal)), together)), ((-share).term(), (meaning[1],))
        return by_contradiction(goal, combine(FALSE, rows, equations))

    def absurd(self, *theorems: Theorem) -> Theorem:
        return linear(FALSE, *theorems, equations=self.equations(*(t.conclusion for t in theorems)))


def _may_rewrite(left: Term, symbols: set[Symbol]) -> bool:
    return left.op == "if" or left.data in symbols


@lru_cache(maxsize=256)
def _acyclic(equations: Equations) -> Equations:
    """Without those that would rewrite for ever, or whose left is rewritten already."""
    if not equations:
        return ()
    before = _acyclic(equations[:-1])
    form, (left, right) = modulo(before)[0], equations[-1].conclusion.args
    atom = form(left).single_atom()
    leaves = (term for term in subterms(right) if term.op in ("symbol", left.op) or term.op in BINDERS)
    is_cyclic = atom is None or atom in subterms(*map(form.canonical, leaves))
    return before if is_cyclic else (*before, equations[-1])


def _positive_constant(term: Term) -> Theorem | None:
    """c ≤ term, for a positive number c."""
    with suppress(KernelError):
        low = rules.conjunct(enclosure(term, _BITS), 0)
        return low if low.conclusion.args[0].value > 0 else None
    return None


def _shifted(value: Ratio, shifts: dict[Term, Fraction]) -> Ratio:
    """With atom + shift for each atom that has one."""
    terms = []
    for monomial, coefficient in value.numerator.items():
        factors = ((Ratio.atom(atom) + Ratio.number(shifts.get(atom, 0))) ** n for atom, n in monomial)
        terms.append(reduce(mul, factors, Ratio.number(coefficient)))
    return total(terms)


def _rows(value: Ratio, bounds: dict[Term, Theorem | None]) -> tuple[Row, ...]:
    """Each term as a product of bounds. An atom with no bound has an even exponent."""

    def factors(atom: Term, n: int) -> list[Theorem]:
        return [bound] * n if (bound := bounds[atom]) else [square(atom)] * (n // 2)

    return tuple((lift(c), tuple(t for a, n in m for t in factors(a, n))) for m, c in value.numerator.items() if m)


def _is_strict(rows: Iterable[Row]) -> bool:
    return any(all(t.conclusion.op == "lt" for t in factors) for _, factors in rows)
