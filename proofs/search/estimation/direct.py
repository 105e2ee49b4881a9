"""A formula about all points, from one instance of a fact for each map in it. The general prover takes far longer.

If ψ₁ and ψ₂ are above their tangents, then so is h = (ψ₁ + ψ₂)/2L: take each fact at the same two points, with the
weight that makes the values of its function cancel. What is left has no values, and is mostly 0.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import permutations

from proofs.kernel import rules
from proofs.kernel.arithmetic import Row, combine, modulo
from proofs.kernel.theorem import KernelError, Theorem
from proofs.logic.build import ONE, le, slack
from proofs.logic.clauses import definition
from proofs.logic.companions import owner_name
from proofs.logic.polynomial import Ratio
from proofs.logic.substitution import open_binder
from proofs.logic.terms import REAL, VECTOR, Term, subterms
from proofs.search.context import EASY, HARD, USUAL, Context, Search, StuckError
from proofs.search.estimation.estimate import over_many_steps
from proofs.search.facts.opening import Fact, facts_of, opened
from proofs.search.fitting import coefficient_of
from proofs.search.polynomials.evident import Evident
from proofs.search.polynomials.scalars import heavy

Equations = tuple[Theorem, ...]


def directly(facts: Sequence[Term], goal: Term, search: Search) -> Theorem | None:
    context = Context(search)
    context.assumptions.update(facts)
    for fact in facts:
        if not heavy(fact):
            context.add(rules.assume(fact))
    general = [fact for fact in facts_of(map(rules.assume, filter(heavy, facts))) if not fact.clause.guards]
    with suppress(StuckError, KernelError):
        return _opened(context, general, goal, ())
    return None


def _opened(context: Context, facts: list[Fact], goal: Term, equations: Equations) -> Theorem:
    if goal.op == "and":
        return rules.conjoin(tuple(_opened(context, facts, part, equations) for part in goal.args))
    if goal.op == "forall":
        variable = context.variable(goal)
        return rules.generalise(goal, variable, _opened(context, facts, open_binder(goal, variable()), equations))
    if goal.op == "implies":
        premise = goal.args[0]
        equations += (rules.assume(premise),) if premise.op == "eq" else ()
        scope = context.scope() if heavy(premise) else context.supposing(premise)
        scope.assumptions.add(premise)
        return rules.discharge(premise, _opened(scope, facts, goal.body, equations))
    if goal.op != "le":
        raise StuckError(goal)
    with suppress(StuckError):
        return context.settle(_combined(context, facts, goal, (*equations, *_unfoldings(facts, goal))))
    return _estimated(context, facts, goal)


def _estimated(context: Context, facts: list[Fact], goal: Term) -> Theorem:
    """A bound on slopes alone that needs more than one fact, as for a block of coordinates, is a small program."""
    of_slopes = [fact.theorem for fact in facts if not _has_heights(fact.theorem.conclusion)]
    theorem = None if _has_heights(goal) else over_many_steps(context.scope(*of_slopes), goal, HARD)
    if theorem is None:
        raise StuckError(goal)
    return theorem


def _unfoldings(facts: list[Fact], goal: Term) -> Iterator[Theorem]:
    """The definition of each map that has one, wherever the goal applies it."""
    defined = {(d.name.op, d.name.data): fact for fact in facts if (d := definition(fact.clause)) and d.name.args}
    for term in subterms(goal):
        if (fact := defined.get((term.op, term.data))) and term.body.sort is VECTOR:
            yield opened(fact, term.args)


def _combined(context: Context, facts: list[Fact], goal: Term, equations: Equations) -> Theorem:
    rest, rows, signs = modulo(equations)[0](slack(goal)), list[Row](), Evident().knowing(context.facts)
    for owner in dict.fromkeys(name for atom in rest.atoms() for name in _owners(atom)):
        for instance, weight, remainder in _cancelling(facts, rest, owner, equations):
            if sign := signs.prove(le(0, weight.term())):
                rest = remainder
                rows.append((ONE, (sign, instance)))
                break
    if any(_is_height(atom) or (atom.op == "norm" and _owners(atom)) for atom in rest.atoms()):
        raise StuckError(goal)
    if rest.constant() is None:
        left = le(0, rest.term())
        rows.append((ONE, (context.prove(left, EASY) or context.need(left, USUAL),)))
    return combine(goal, tuple(rows), equations)


def _cancelling(
    facts: list[Fact], value: Ratio, owner: str, equations: Equations
) -> Iterator[tuple[Theorem, Ratio, Ratio]]:
    """The instances at the map's points that take its values away, each with its weight and with what it leaves."""
    own = [atom for atom in value.atoms() if owner in _owners(atom)]
    heights, applied = list(filter(_is_height, own)), [t for t in subterms(*own) if _is_applied(t)]
    lead, points = (heights or own)[0], dict.fromkeys(t.body for t in applied if owner_name(t.symbol) == owner)
    for fact in facts:
        body = fact.clause.body
        if body.op != "le" or _owners(body) != [owner] or _has_heights(body) != bool(heights):
            continue
        index = next(t.args[:-1] for t in applied if owner_name(t.symbol) == owner)
        for chosen in permutations(points, len(fact.clause.variables) - len(index)):
            instance = opened(fact, (*index, *chosen))
            row = modulo(equations)[0](slack(instance.conclusion))
            if share := coefficient_of(row, lead):
                weight = coefficient_of(value, lead) * share.reciprocal()
                if set((remainder := value - weight * row).atoms()).isdisjoint(heights or own):
                    yield instance, weight, remainder


def _is_applied(term: Term) -> bool:
    return term.op in ("symbol", "gradient") and bool(term.args) and term.body.sort is VECTOR


def _is_height(term: Term) -> bool:
    return _is_applied(term) and term.sort is REAL


def _has_heights(formula: Term) -> bool:
    return any(map(_is_height, subterms(formula)))


def _owners(term: Term) -> list[str]:
    return sorted({owner_name(symbol) for symbol in term.free if VECTOR in symbol.domain})
