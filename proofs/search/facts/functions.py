"""What follows from the universal facts about a function or a matrix, by the library's lemmas."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import permutations, product

from proofs import classes, library
from proofs.kernel import rules
from proofs.kernel.arithmetic import modulo
from proofs.kernel.definitions import differentiate
from proofs.kernel.theorem import KernelError, Theorem
from proofs.logic.build import forall, le, slack
from proofs.logic.normal import normal
from proofs.logic.substitution import Lambda, open_binder, substitute
from proofs.logic.terms import MATRIX, REAL, VECTOR, SortError, Symbol, Term, subterms
from proofs.search import fitting
from proofs.search.context import EASY, USUAL, Context
from proofs.search.derived import every, for_all, restated, split
from proofs.search.facts.atoms import instance
from proofs.search.facts.equations import oriented
from proofs.search.matching import block, ground_terms

ROLES = ("function", "weak function", "function")


def consequences(context: Context, universals: list[Theorem], with_norms: bool) -> list[Theorem]:
    """New facts. Unless `with_norms`, bounds between norms that gave squared ones are taken out of `universals`."""
    about = tuple(u for u in universals if _functions(u.conclusion))
    derived, used = saturated(context, about, ROLES)
    if with_norms:
        return derived
    universals[:] = [u for u in universals if u not in used or not bounds_norms(u.conclusion)]
    return [fact for fact in derived if not bounds_norms(fact.conclusion)]


def saturated(
    context: Context, facts: tuple[Theorem, ...], roles: tuple[str, ...]
) -> tuple[list[Theorem], list[Theorem]]:
    """What the lemmas of each role in turn derive, and the facts that they used."""
    memory = context.search.theories.setdefault((*facts, *roles), [])
    known = next((t for t in memory if all(f.hypotheses <= context.assumptions for f in t[0])), None)
    if known is None:
        memory.append(([], []))  # for the lemmas' own premises, which ask again
        try:
            known = _saturate(context, facts, roles)
        finally:  # if the work runs out here, a later attempt must not take the empty theory for the whole
            memory.pop()
        memory.append(known)
    return known


def _saturate(
    context: Context, universals: Sequence[Theorem], roles: Sequence[str]
) -> tuple[list[Theorem], list[Theorem]]:
    identities = [u for u in universals if block(u.conclusion)[1].op == "eq"]
    identities += (gradients := [g for identity in identities for g in _differentiated(identity)])
    derived = gradients + [r for u in universals for r in _rewritten(context, u, identities)]
    derived += [part for u in universals for part in _distributed(context, u)]
    derived += [usual for u in universals for usual in _respelled(context, u)]
    facts, tried = [*universals, *derived], set[object]()
    used: list[Theorem] = []
    for role in roles:
        while new := list(_matches(role, facts, tried)):
            for lemma, chosen, values, orders in new:
                tried.add((lemma, chosen))
                if conclusion := _apply(context, lemma, values, dict(zip(orders, chosen, strict=True))):
                    known = {normal.canonical(fact.conclusion) for fact in facts}
                    parts = [part for part in split(conclusion) if normal.canonical(part.conclusion) not in known]
                    facts, derived, used = facts + parts, derived + parts, used + list(chosen)
    return derived, used


Orders = tuple[tuple[int, tuple[int, ...]], ...]  # each universal premise's position, and the order of its variables


def _matches(
    role: str, facts: Sequence[Theorem], tried: set[object]
) -> Iterator[tuple[library.Lemma, tuple[Theorem, ...], dict[Symbol, Lambda], Orders]]:
    """A weak lemma is passed over if a fact of its conclusion's shape is known."""
    for lemma, subjects in _subjects(role, facts):
        names, premises, conclusion = _with_unknowns(lemma, subjects)
        options = every(_fitting(premise, facts) or None for premise in premises.values())
        choices = () if options is None else product(*options)
        untried = [choice for choice in choices if (lemma, tuple(fact for fact, _ in choice)) not in tried]
        if not untried or (role == "weak function" and _fitting(conclusion, facts)):
            continue
        for choice in untried:
            found = {unknown: value for _, (_, values) in choice for unknown, value in values.items()}
            values = {s: Lambda(v.parameters, substitute(v.body, found)) for s, v in names.items()}
            orders = tuple((n, order) for n, (_, (order, _)) in zip(premises, choice, strict=True))
            yield lemma, tuple(fact for fact, _ in choice), values, orders


def _fitting(pattern: Term, facts: Sequence[Theorem]) -> list[tuple[Theorem, fitting.Match]]:
    return [(fact, found) for fact in facts if (found := fitting.match(pattern, fact.conclusion))]


def _subjects(role: str, facts: Sequence[Theorem]) -> Iterator[tuple[library.Lemma, tuple[Symbol | Term, ...]]]:
    """Each lemma, with a function or an operator for its own, or else with matrices for its matrices."""
    maps = dict.fromkeys(f for fact in facts for f in _functions(fact.conclusion))
    matrices = dict.fromkeys(m for fact in facts for m in matrices_of(fact.conclusion))
    for lemma in library.with_role(role):
        count, kind = _speaks_of(lemma)
        alike = [(f,) for f in maps if f.role == kind]
        yield from ((lemma, chosen) for chosen in (permutations(matrices, count) if count else alike))


@cache
def _speaks_of(lemma: library.Lemma) -> tuple[int, str]:
    """How many matrices, and the role of its map."""
    symbols = lemma.claim.sequent().symbols
    count = sum(s.sort is MATRIX and not s.domain for s in symbols)
    return count, "operator" if any(s.role == "operator" for s in symbols) else "C1"


@cache
def _with_unknowns(
    lemma: library.Lemma, subjects: tuple[Symbol | Term, ...]
) -> tuple[dict[Symbol, Lambda], dict[int, Term], Term]:
    """The lemma said of its subjects, with unknowns for its reals: its universal premises, and its conclusion."""
    x, sequent = Symbol("x", VECTOR), lemma.claim.sequent()
    matrices = (subject for subject in subjects if isinstance(subject, Term))
    names = {}
    for s in sequent.symbols:
        if s.domain and isinstance(subjects[0], Symbol):  # the function, or its Hessian
            names[s] = Lambda((x,), replace(s, name=subjects[0].name)(x()))
        else:
            names[s] = Lambda((), next(matrices) if s.sort is MATRIX else Symbol(f"?{s.name}", REAL)())
    shaped = {n: h for n, h in enumerate(sequent.hypotheses) if h.op == "forall" and fitting.is_inequality(h)}
    return names, {n: substitute(h, names) for n, h in shaped.items()}, substitute(sequent.conclusion, names)


def _apply(
    context: Context,
    lemma: library.Lemma,
    values: dict[Symbol, Lambda],
    sources: dict[tuple[int, tuple[int, ...]], Theorem],
) -> Theorem | None:
    by_position = {n: (order, fact) for (n, order), fact in sources.items()}
    premises = []
    for n, hypothesis in enumerate(lemma.claim.hypotheses):
        premise = substitute(hypothesis, values)
        proof = _from_fact(context, premise, *by_position[n]) if n in by_position else context.prove(premise, EASY)
        if proof is None:
            return None
        premises.append(proof)
    theorem = instance(lemma, values)
    for proof in premises:
        theorem = rules.detach(theorem, restated(theorem.conclusion.args[0], proof))
    return theorem


def _from_fact(
    context: Context, goal: Term, order: tuple[int, ...], fact: Theorem, values: tuple[Term, ...] = ()
) -> Theorem | None:
    """A universal goal, from a universal fact at the same values in some order."""
    if not values and normal.canonical(goal) is normal.canonical(fact.conclusion):
        return restated(goal, fact)
    scope = context.scope()
    if goal.op != "forall":
        return scope.follow(goal, EASY, rules.specialise(fact, tuple(values[n] for n in order)))
    variable = scope.variable(goal)
    theorem = _from_fact(scope, open_binder(goal, variable()), order, fact, (*values, variable()))
    return theorem and rules.generalise(goal, variable, theorem)


def _respelled(context: Context, fact: Theorem) -> Iterator[Theorem]:
    """A bound on curvature that no lemma recognises, in its usual form. It may be about x and a displacement y − x."""
    formula, x, y = fact.conclusion, Symbol("#x", VECTOR), Symbol("#y", VECTOR)
    if not _is_unusual(formula):
        return
    signs = [f.conclusion for f in context.facts if f.conclusion.op in ("le", "lt")]
    for clause, said in classes.properties((*signs, formula)).items():
        f = said[0].subject
        by_values = any(t.op == "symbol" and t.symbol is f for t in subterms(clause.body))
        for goal in classes.usual_forms(said, x(), y(), by_values) if f.role == "C1" else ():
            points = ((x(), y()), (y(), x()), (x(), y() - x()), (y() - x(), x()))
            instances = (rules.specialise(fact, pair) for pair in points)
            suited = (i for i in instances if _arguments(i.conclusion, f) == {x(), y()})
            if theorem := next(filter(None, (context.follow(goal, USUAL, i) for i in suited)), None):
                theorem = rules.generalise(forall(y, goal), y, theorem)
                yield rules.generalise(forall(x, theorem.conclusion), x, theorem)


@cache
def _is_unusual(formula: Term) -> bool:
    """Whether a formula is about one function at two points, and is no premise of a lemma."""
    functions = _functions(formula)
    if [v.sort for v in block(formula)[0]] != [VECTOR] * 2 or [f.role for f in functions] != ["C1"]:
        return False
    premises = (p for lemma in library.with_role("function") for p in _with_unknowns(lemma, functions)[1].values())
    return not any(fitting.match(premise, formula) for premise in premises)


def _arguments(formula: Term, f: Symbol) -> set[Term]:
    return {normal.canonical(t.body) for t in subterms(formula) if t.data is f}


def _distributed(context: Context, fact: Theorem) -> Iterator[Theorem]:
    """Each bound of ∀x: m I ⪯ ∇²f(x) ⪯ L I by itself, and each side of ∀x, y: |a| ≤ b."""
    formula = fact.conclusion
    variables, body = block(formula)
    if body.op == "le" and body.args[0].op == "abs" and all(v.sort is VECTOR for v in variables):
        for side in (body.args[0].body, -body.args[0].body):
            goal = for_all(variables, le(side, body.args[1]))
            yield from filter(None, [_from_fact(context, goal, tuple(range(len(variables))), fact)])
    if formula.body.op == "and" and all(part.op == "forall" for part in formula.body.args):
        x = context.scope().variable(formula)
        for part in split(rules.specialise(fact, (x(),))):
            yield rules.generalise(forall(x, part.conclusion), x, part)


def _differentiated(identity: Theorem) -> Iterator[Theorem]:
    formula = identity.conclusion
    if formula.symbol.sort is VECTOR and formula.body.op == "eq" and formula.body.args[0].sort is not VECTOR:
        with suppress(KernelError, SortError):
            yield differentiate(identity)


def _rewritten(context: Context, fact: Theorem, identities: Sequence[Theorem]) -> Iterator[Theorem]:
    """A fact about g = f + q, as one about f."""
    variables, body = block(fact.conclusion)
    unary = [i for i in identities if len(block(i.conclusion)[0]) == 1 and i.conclusion.symbol.sort is VECTOR]
    if not unary or body.op != "le" or any(v.sort is not VECTOR for v in variables):
        return
    equations = oriented([rules.specialise(i, (v(),)) for i in unary for v in variables], lambda _: None)
    value = modulo(equations)[0](slack(body))
    if value - normal(slack(body)):
        goal = for_all(variables, le(value.term() * 0, value.term()))
        if theorem := _from_fact(context.scope(*identities), goal, tuple(range(len(variables))), fact):
            yield theorem


@cache
def _functions(formula: Term) -> tuple[Symbol, ...]:
    return tuple(sorted((s for s in formula.free if s.domain == (VECTOR,)), key=repr))


@cache
def matrices_of(formula: Term) -> tuple[Term, ...]:
    return tuple(term for term in ground_terms(formula) if term.sort is MATRIX)


@cache
def bounds_norms(formula: Term) -> bool:
    variables, body = block(formula)
    return len(variables) > 1 and body.op == "le" and any(atom.op == "norm" for atom in normal(slack(body)).atoms())
