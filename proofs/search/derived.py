"""Small derived rules."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from proofs.kernel import arithmetic, probability, rules
from proofs.kernel.arithmetic import antisymmetry, combine, convert
from proofs.kernel.definitions import discrete
from proofs.kernel.rules import assume
from proofs.kernel.theorem import Theorem
from proofs.logic.build import FALSE, ONE, ZERO, eq, forall, inner, le, lt, ne, negation, slack
from proofs.logic.randomness import sure
from proofs.logic.terms import Symbol, Term

T = TypeVar("T")


def first(attempts: Iterable[T | None]) -> T | None:
    """The first that succeeds. Later ones are not made."""
    return next(filter(None, attempts), None)


def every(attempts: Iterable[T | None]) -> tuple[T, ...] | None:
    """All of them, if each succeeds. Those after a failure are not made."""
    found = []
    for attempt in attempts:
        if attempt is None:
            return None
        found.append(attempt)
    return tuple(found)


def given(formula: Term) -> Theorem:
    """A hypothesis of the claim, which holds almost surely."""
    return assume(formula) if sure(formula) is formula else probability.on_path(assume(sure(formula)))


def linear(goal: Term, *theorems: Theorem, equations: tuple[Theorem, ...] = ()) -> Theorem:
    """The goal as the plain sum of some relations."""
    return combine(goal, tuple((ONE, (theorem,)) for theorem in theorems), equations)


def restated(goal: Term, theorem: Theorem, equations: tuple[Theorem, ...] = ()) -> Theorem:
    return theorem if theorem.conclusion is goal else convert(goal, theorem, equations)


def split(theorem: Theorem) -> list[Theorem]:
    """The conjuncts, however they are nested."""
    if theorem.conclusion.op != "and":
        return [theorem]
    return [part for n in range(len(theorem.conclusion.args)) for part in split(rules.conjunct(theorem, n))]


def by_contradiction(goal: Term, absurdity: Theorem) -> Theorem:
    """From ¬goal ⊢ falsehood."""
    return rules.cases(goal, rules.excluded_middle(goal), (assume(goal), absurdity))


def from_false(goal: Term, absurdity: Theorem) -> Theorem:
    return absurdity if goal is FALSE else rules.cases(goal, absurdity, ())


def nonzero_product(term: Term, positive: Theorem, cofactor: Term | None = None) -> Theorem:
    """term ≠ 0, from term · cofactor > 0. By default the cofactor is the term itself."""
    goal = ne(term, ZERO)
    rows = ((ONE, (positive,)), (term if cofactor is None else cofactor, (assume(negation(goal)),)))
    return by_contradiction(goal, combine(FALSE, rows, ()))


def sharpened(weak: Theorem, nonzero: Theorem) -> Theorem:
    """a < b, from a ≤ b and a ≠ b."""
    goal = lt(*weak.conclusion.args)
    rows = ((ONE, (arithmetic.positive_square(nonzero),)), (ONE, (weak, assume(negation(goal)))))
    return by_contradiction(goal, combine(FALSE, rows, ()))


def zero_vector(goal: Term, short: Theorem) -> Theorem:
    """u = v, from ‖v − u‖² ≤ 0."""
    return by_contradiction(goal, linear(FALSE, short, arithmetic.positive_square(assume(negation(goal)))))


def squared_length(relation: Term) -> Term:
    return inner(slack(relation), slack(relation))


def next_integer(less: Theorem) -> Theorem:
    """a + 1 ≤ b, from a < b."""
    a, b = less.conclusion.args
    return rules.cases(le(a + 1, b), discrete(b, a), (linear(FALSE, less, assume(le(b, a))), assume(le(a + 1, b))))


def trichotomy(different: Theorem) -> Theorem:
    """a < b ∨ b < a, from a ≠ b."""
    a, b = different.conclusion.args
    goal = negation(rules.conjoin((assume(le(b, a)), assume(le(a, b)))).conclusion)
    both = split(assume(negation(goal)))
    equal = antisymmetry(both[1], both[0])
    return by_contradiction(goal, rules.contradict(restated(eq(a, b), equal), different))


def conjoined(goal: Term, parts: Iterable[Theorem]) -> Theorem:
    return restated(goal, rules.conjoin(tuple(parts)))


def for_all(variables: Sequence[Symbol], formula: Term) -> Term:
    for variable in reversed(variables):
        formula = forall(variable, formula)
    return formula


def generalised(theorem: Theorem, variables: Sequence[Symbol]) -> Theorem:
    """The theorem for all values of the variables, the first outermost."""
    for variable in reversed(variables):
        theorem = rules.generalise(forall(variable, theorem.conclusion), variable, theorem)
    return theorem
