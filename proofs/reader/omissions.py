"""Refusals of formulas whose "for all" was left out. A symbol that nothing binds is fixed, so each would be misread."""

from collections.abc import Sequence

from proofs.logic.build import conjuncts
from proofs.logic.clauses import clauses, offset
from proofs.logic.terms import BINDERS, INT, RANGED, REAL, VECTOR, Symbol, Term, subterms
from proofs.reader.binding import indexed_by, is_a_number_in
from proofs.reader.errors import ReadError
from proofs.reader.scope import Reading
from proofs.reader.ties import Tie, is_variable, ties

_ARBITRARY = ("x", "y", "z", "u", "v", "w")  # the names of a point that stands for any point


def refuse_missing_quantifiers(given: Sequence[Reading], show: Reading, elsewhere: Sequence[Term]) -> None:
    """`elsewhere` are the steps, and the points and constants of the classes."""
    for reading in given:
        others = [other.term for other in given if other.term is not reading.term]
        if not _is_about_every_index(reading):
            stated = [tie for tie in ties(reading.term, reading.notes.choices) if tie.asserted]
            _refuse_lone_terms(reading, stated, others, show.term)
            _refuse_unused_step(reading, stated, [*others, *elsewhere], show.term)
        _refuse_lone_point(reading, [*others, *elsewhere, show.term])
    _refuse_constant_of_one_index(show)


def _is_about_every_index(reading: Reading) -> bool:
    """Whether all that it says stands under a quantifier, and it leaves no integer fixed."""
    formula = reading.term
    return formula.op == "forall" and formula not in reading.notes.choices and not _fixes_an_integer(formula)


def _fixes_an_integer(formula: Term) -> bool:
    return INT in [symbol.sort for symbol in formula.free]


def _refuse_lone_terms(reading: Reading, stated: Sequence[Tie], others: Sequence[Term], show: Term) -> None:
    """Nothing about a₂ follows from aₖ₊₁ ≤ aₖ at one k of which the claim says no more: "for all k" was meant."""
    if not _fixes_an_integer(reading.term):
        return
    for term in (t for tie in stated for t in subterms(tie.left, tie.right) if is_variable(t) and t.args):
        counter, _ = offset(term.body) or (None, 0)
        if counter is None or counter.random or counter not in reading.term.free or counter in show.free:
            continue
        guards = [part for formula in (reading.term, *others) for part in conjuncts(formula)]
        is_placed = any(is_a_number_in(g, counter) and not _is_lower_bound(g, counter) for g in guards)
        laws = _laws(term.symbol, others)
        is_idle = (counter in laws and not _is_about_late_terms(show)) if laws else term.symbol in show.free
        if is_idle and not is_placed:
            raise _at_one_index(reading, counter, "the conclusion rests on other terms")


def _is_lower_bound(formula: Term, counter: Symbol) -> bool:
    return formula.op in ("le", "lt") and formula.args[0].op == "number" and formula.body is counter()


def _laws(sequence: Symbol, others: Sequence[Term]) -> set[Symbol]:
    """The indices of the hypotheses that speak of every term, and so may lead from one term to the later ones."""
    return {v for f in others for c in clauses(f) for v in c.variables if sequence in indexed_by(c.body, v)}


def _is_about_late_terms(formula: Term) -> bool:
    return any(t.op in BINDERS and t.op not in ("forall", *RANGED) for t in subterms(formula))


def _refuse_unused_step(reading: Reading, stated: Sequence[Tie], others: Sequence[Term], show: Term) -> None:
    """aₖ₊₁ ≤ q aₖ at one k says nothing of aₖ ≤ qᵏa₀, if no other formula speaks of aₖ₊₁."""
    for tie in (tie for tie in stated if not tie.ranges):
        terms = [term for term in _terms(tie.left, tie.right) if term.body.free]
        for later, earlier in ((a, b) for a in terms for b in terms if _follows(a, b)):
            counter, shown = min(earlier.body.free, key=str), _terms(show)
            from_the_start = any(t.symbol is earlier.symbol and t.body.op == "number" for t in shown)
            is_rate = earlier in shown and (from_the_start or is_a_number_in(show, counter))
            if is_rate and later not in _terms(show, *others) and not _laws(later.symbol, others):
                raise _at_one_index(reading, counter, "nothing else speaks of the term that it leads to")


def _at_one_index(reading: Reading, counter: Symbol, reason: str) -> ReadError:
    hint = rf"For every {counter.name}, write \forall {counter.name} \ge 0: in front."
    return reading.error(f"this holds at one {counter.name} only, and {reason}", hint)


def _terms(*formulas: Term) -> list[Term]:
    return [t for t in subterms(*formulas) if is_variable(t) and t.args]


def _follows(later: Term, earlier: Term) -> bool:
    (first, m), (second, n) = (offset(term.body) or (None, 0) for term in (earlier, later))
    return later.symbol is earlier.symbol and first is not None and first is second and n == m + 1


def _refuse_lone_point(reading: Reading, others: Sequence[Term]) -> None:
    """f(x) ≥ b for an x that occurs nowhere else says only that some such x exists."""
    relation = reading.term.body if reading.term.op == "implies" else reading.term
    if relation.op != "le":
        return
    for call in (t for t in subterms(relation) if t.op in ("symbol", "gradient") and t.args):
        point = call.body
        if point.sort is VECTOR and point.op == "symbol" and not point.args and point.symbol.name in _ARBITRARY:
            is_alone = not point.random and not any(point.symbol in formula.free for formula in others)
            if is_alone and call.symbol in others[-1].free and point.symbol in reading.term.free:
                name = point.symbol.name
                problem = f"this holds at one {name} only, and no other formula mentions {name}"
                raise reading.error(problem, rf"Write \forall {name}: in front, or \exists {name}: if one is meant.")


def _refuse_constant_of_one_index(show: Reading) -> None:
    """∃C: aₖ ≤ C/k holds of any sequence, since C is chosen after k."""
    formula = show.term
    if formula.op != "exists" or formula.symbol.sort is not REAL:
        return
    constant, (*signs, bound) = formula.symbol, conjuncts(formula.body)
    is_upper = bound.op in ("le", "lt") and constant in bound.body.free - bound.args[0].free
    if is_upper and all(sign.op in ("le", "lt") and sign.body is constant() for sign in signs):
        for counter in (s for t in _terms(bound.args[0]) for s in t.body.free & formula.free if s.sort is INT):
            c, k = constant.name, counter.name
            hint = rf"For one {c}, write \exists {c}: \forall {k} \ge 1: …."
            raise show.error(f"{k} is fixed, so this holds with another {c} for each {k}", hint)
