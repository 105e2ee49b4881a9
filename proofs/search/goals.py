"""Goals with a connective or a quantifier, taken apart."""

from proofs.kernel import probability, rules
from proofs.kernel.arithmetic import modulo
from proofs.kernel.theorem import Theorem
from proofs.logic.build import FALSE, negation
from proofs.logic.normal import normal
from proofs.logic.substitution import open_binder
from proofs.logic.terms import REAL, RELATIONS, VECTOR, Term
from proofs.search.context import EASY, HARD, USUAL, Context
from proofs.search.derived import by_contradiction, first, from_false, restated
from proofs.search.estimation.cells import by_cells
from proofs.search.inequalities.relations import by_cases, by_denial
from proofs.search.matching import block


def already_known(context: Context, goal: Term, effort: int) -> Theorem | None:
    if absurdity := context.absurd:
        return from_false(goal, absurdity)
    if same := next((fact for fact in context.facts if fact.conclusion is goal), None):
        return same
    if goal.op in RELATIONS or goal is FALSE:
        return None
    wanted = normal.canonical(goal)
    named = (existence for existence, _ in context.witnesses.values())  # these are no longer among the facts
    known = named if goal.op == "exists" else context.facts
    alike = (f for f in known if f.conclusion.op == goal.op and normal.canonical(f.conclusion) is wanted)
    return next((restated(goal, fact) for fact in alike), None)


def at_chosen_subgradient(context: Context, goal: Term, effort: int) -> Theorem | None:
    """After g = ∇̃f(x), what is said of g for every point is said of ∇̃f(x) by the fact that defines it."""
    if goal.op != "forall" or goal.symbol.sort is not VECTOR:
        return None
    for equation in (fact for fact in context.facts if fact.conclusion.op == "eq"):
        slope = equation.conclusion.body
        if slope.op != "symbol" or slope.symbol.role != "subgradient":
            continue
        form, sorts = modulo((equation,))[0], [*slope.symbol.domain, VECTOR]
        for fact in context.facts:
            if slope.symbol in fact.conclusion.free and [v.sort for v in block(fact.conclusion)[0]] == sorts:
                instance = rules.specialise(fact, slope.args)
                if form.canonical(instance.conclusion) is form.canonical(goal):
                    return restated(goal, instance, (equation,))
    return None


def connective(context: Context, goal: Term, effort: int) -> Theorem | None:
    match goal.op:
        case "and":
            return _each(context, goal, effort)
        case "implies":
            if _bounds_slopes(goal) and (theorem := by_cells(goal)):
                return theorem
            scope = context.supposing(goal.args[0])
            theorem = scope.establish(goal.body, effort) or scope.establish(FALSE, min(effort, USUAL))
            body = theorem and (theorem if theorem.conclusion is goal.body else from_false(goal.body, theorem))
            return body and rules.discharge(goal.args[0], body)
        case "or" if goal is not FALSE:
            one = first(context.prove(part, EASY) for part in goal.args)
            return rules.disjoin(goal, one) if one else _last_alternative(context, goal, effort)
        case "surely":
            theorem = context.prove(goal.body, effort)
            return theorem and probability.surely(theorem)
        case "not":
            return by_denial(context, goal, effort)
    return None


def _bounds_slopes(goal: Term) -> bool:
    """What a counterexample owes: each subgradient of its explicit function of one real is small."""
    premise, bound = goal.args
    return premise.op == "forall" and premise.symbol.sort is REAL and bound.op == "le" and bound.args[0].op == "abs"


def _each(context: Context, goal: Term, effort: int) -> Theorem | None:
    """Each part may use those before it."""
    scope, parts = context.scope(), []
    for part in goal.args:
        theorem = first(scope.prove(part, e) for e in range(min(effort, USUAL), effort + 1))
        if theorem is None:
            return None
        parts.append(theorem)
        if part.op not in RELATIONS or effort >= HARD:
            scope.add(theorem)
    return scope.close(rules.conjoin(tuple(parts)))


def _last_alternative(context: Context, goal: Term, effort: int) -> Theorem | None:
    scope = context.supposing(negation(goal))
    if absurdity := scope.establish(FALSE, effort):
        return by_contradiction(goal, absurdity)
    for part in goal.args if effort >= USUAL else ():
        if theorem := scope.establish(part, effort):
            return by_contradiction(goal, rules.contradict(rules.disjoin(goal, theorem), rules.assume(negation(goal))))
    return None


def arbitrary(context: Context, goal: Term, effort: int) -> Theorem | None:
    if goal.op != "forall":
        return None
    scope = context.scope()
    variable = scope.variable(goal)
    theorem = scope.establish(open_binder(goal, variable()), effort)
    return theorem and rules.generalise(goal, variable, theorem)


def by_alternatives(context: Context, goal: Term, effort: int) -> Theorem | None:
    """A goal that is no relation may need a known disjunction split before it is taken apart."""
    if goal.op not in ("exists", "or") or goal is FALSE or effort < USUAL:
        return None
    clauses = [f for f in context.facts if f.conclusion.op == "or" and f.conclusion not in context.cases]
    clauses.sort(key=lambda clause: goal not in clause.conclusion.args)
    return by_cases(context, goal, clauses[0], effort) if clauses else None
