"""That a claim is defined, where its denominators and roots have signs that its recurrences evidently keep.

With a₀ = 1 and aₖ₊₁ = √aₖ: if aₖ ≥ 1 then the step from k is defined, so it holds, and aₖ₊₁ ≥ 1. A short range of
steps is taken one at a time, so its recurrence may run backwards.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from proofs.budget import for_one_claim
from proofs.kernel import rules
from proofs.kernel.arithmetic import antisymmetry, convert, modulo
from proofs.kernel.definitions import discrete
from proofs.kernel.theorem import KernelError, Theorem
from proofs.kernel.verdict import Definedness, conclusion_defined
from proofs.logic.build import TRUE, fresh, le, lt
from proofs.logic.clauses import clauses, offset
from proofs.logic.definedness import defined, where_defined
from proofs.logic.substitution import open_binder, substitute
from proofs.logic.terms import INT, REAL, Symbol, Term, lift
from proofs.search.derived import every, from_false, linear, split
from proofs.search.polynomials.evident import Evident
from proofs.search.polynomials.scalars import heavy

_SHORT = 50  # steps


def evidently_defined(hypotheses: Sequence[Term], conclusion: Term) -> Definedness | None:
    owed = [n for n, h in enumerate(hypotheses) if defined(h) is not TRUE]
    if not owed and conclusion_defined(conclusion) is TRUE:
        return Definedness((), rules.conjoin(()))
    about_reals = _about_reals(tuple(h for h in hypotheses if not heavy(h) and not h.random))
    order = [hypotheses.index(h) for h in about_reals.settled]
    order += [n for n in owed if n not in order]
    proofs = every(map(about_reals.proof, (*(defined(hypotheses[n]) for n in order), conclusion_defined(conclusion))))
    if proofs is None or not proofs[-1].hypotheses.issubset(hypotheses):  # a conclusion may not rest on a guarded step
        return None
    return Definedness(tuple(zip(order, proofs, strict=False)), proofs[-1])


class _Reals:
    """The hypotheses about reals alone. The sequents of one claim share it."""

    def __init__(self, hypotheses: tuple[Term, ...]) -> None:
        self._proofs: dict[Term, Theorem | None] = {}
        universal = [h for h in hypotheses if h.op == "forall" and h.symbol.sort is INT]
        self._steps = [rules.assume(h if defined(h) is TRUE else where_defined(h)) for h in universal]
        self._steps = [step for step in self._steps if step.conclusion is not TRUE]
        self._known = Evident().knowing(
            rules.assume(h) for h in hypotheses if h not in universal and defined(h) is TRUE
        )
        self._starts: list[Term] = []
        self.settled: list[Term] = []  # those that need a proof, in the order in which they got it
        waiting = [h for h in hypotheses if defined(h) is not TRUE and (h not in universal or where_defined(h) is TRUE)]
        while new := [h for h in waiting if h not in self.settled and self._learn(h)]:
            self.settled += new
        starts = (side for h in hypotheses if h.op in ("eq", "le", "lt") for side in h.args if _is_start(side))
        self._starts = list(dict.fromkeys(starts))  # of the sequences in which no kept sign has been sought

    def _learn(self, hypothesis: Term) -> bool:
        self._proofs[defined(hypothesis)] = proof = self._prove(defined(hypothesis), self._known)
        if proof and hypothesis.op == "forall":
            self._steps.append(rules.assume(hypothesis))
        elif proof:
            self._known = self._known.knowing([rules.assume(hypothesis)])
        return proof is not None

    def proof(self, condition: Term) -> Theorem | None:
        if not self._proofs.get(condition):
            with suppress(KernelError):
                self._proofs[condition] = self._prove(condition, self._known)
        return self._proofs.get(condition)

    def _prove(self, goal: Term, known: Evident) -> Theorem | None:
        if goal.op == "and":
            parts = every(self._prove(part, known) for part in goal.args)
            return None if parts is None else rules.conjoin(parts)
        if goal.op == "implies":
            premise = rules.assume(goal.args[0])
            theorem = self._prove(goal.body, known if heavy(goal.args[0]) else known.knowing([premise]))
            return theorem and rules.discharge(goal.args[0], theorem)
        if goal.op == "forall":
            k = fresh(goal.symbol.name, goal.symbol, goal, *known.assumptions, *(t.conclusion for t in self._steps))
            theorem = self._at_any(open_binder(goal, k()), k, known)
            return theorem and rules.generalise(goal, k, theorem)
        return None if goal.random else known.prove(goal)

    def _at_any(self, goal: Term, k: Symbol, known: Evident) -> Theorem | None:
        if (
            k.sort is not INT
            or goal.op != "implies"
            or not any(s.domain == (INT,) and s.sort is REAL for s in goal.free)
        ):
            return self._prove(goal, known)
        within = rules.assume(goal.args[0])
        scope = known.knowing([within])
        theorem = self._prove(goal.body, self._stepped(scope, [k()]))
        if theorem is None and self._learn_kept_signs():
            theorem = self._prove(goal.body, self._stepped(scope, [k()]))
        theorem = theorem or self._one_by_one(goal.body, k, split(within), known)
        return theorem and rules.discharge(goal.args[0], theorem)

    def _stepped(self, known: Evident, indices: Sequence[Term]) -> Evident:
        """With each step at these indices whose premises can be shown. One step may be what defines the next."""
        waiting = [rules.specialise(step, (index,)) for index in indices for step in reversed(self._steps)]
        while waiting:
            before = len(waiting)
            for step in list(waiting):
                theorem: Theorem | None = step
                while theorem and theorem.conclusion.op == "implies":
                    premise = self._prove(theorem.conclusion.args[0], known)
                    theorem = premise and rules.detach(theorem, premise)
                if theorem:
                    known = known.knowing([theorem])
                    waiting.remove(step)
            if len(waiting) == before:
                break
        return known

    def _learn_kept_signs(self) -> bool:
        """Whether there is a new one. They are sought late, since most steps give a sign with no induction."""
        starts, self._starts, count = self._starts, [], len(self._steps)
        for start in starts:
            if any(_advances(step.conclusion, start.symbol) for step in self._steps):
                self._steps += self._kept_sign(start)
        return len(self._steps) > count

    def _kept_sign(self, start: Term) -> Iterator[Theorem]:
        k = fresh("k", Symbol("", INT), *self._known.assumptions, *(step.conclusion for step in self._steps))
        term = start.symbol(k())
        for invariant in (le(1, term), lt(0, term), le(0, term)):
            principle = rules.induction(k, start.body, invariant)
            first, each = principle.conclusion.args[0].args
            in_range, (now, later) = each.body.args[0], each.body.body.args
            if (base := self._known.prove(first)) is None:
                continue
            scope = self._known.knowing(map(rules.assume, (in_range, now)))
            if kept := self._stepped(scope, [k()]).prove(later):
                step = rules.generalise(each, k, rules.discharge(in_range, rules.discharge(now, kept)))
                yield rules.detach(principle, rules.conjoin((base, step)))
                return

    def _one_by_one(self, goal: Term, k: Symbol, bounds: list[Theorem], known: Evident) -> Theorem | None:
        """For a ≤ k ≤ b, or a ≤ k < b, with numbers for the ends."""
        if len(bounds) != 2 or bounds[0].conclusion.op != "le" or bounds[1].conclusion.op not in ("le", "lt"):
            return None
        (low, inside), (same, high) = (bound.conclusion.args for bound in bounds)
        first, last = (modulo(known.equations(end))[0](end).constant() for end in (low, high))
        if inside is not k() or same is not k() or first is None or last is None or not 0 <= last - first <= _SHORT:
            return None
        indices = range(int(first), int(last) + (bounds[1].conclusion.op == "le"))
        known = self._stepped(known, list(map(lift, reversed(indices))))

        def from_index(n: int, above: Theorem) -> Theorem | None:
            if n not in indices:
                return from_false(goal, known.absurd(above, bounds[1]))
            here, split_at = self._prove(substitute(goal, {k: lift(n)}), known), discrete(k(), lift(n))
            at_most, beyond = map(rules.assume, split_at.conclusion.args)
            if here is None or (rest := from_index(n + 1, beyond)) is None:
                return None
            equal = antisymmetry(at_most, linear(le(n, k()), above))
            return rules.cases(goal, split_at, (convert(goal, here, (equal,)), rest))

        return from_index(indices[0], bounds[0]) if indices else None


def _is_start(term: Term) -> bool:
    return term.op == "symbol" and term.symbol.domain == (INT,) and term.sort is REAL and term.body.op == "number"


def _advances(step: Term, sequence: Symbol) -> bool:
    """Whether it gives the value of the next term, or a bound on it."""
    sides = (side for clause in clauses(step) for side in clause.body.args if side.op == "symbol")
    return any(side.symbol is sequence and (offset(side.body) or (None, 0))[1] == 1 for side in sides)


@for_one_claim
@lru_cache(maxsize=256)
def _about_reals(hypotheses: tuple[Term, ...]) -> _Reals:
    return _Reals(hypotheses)
