"""What is known in one scope of a proof, and the way to prove more there."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Flag, auto
from itertools import count

from proofs.budget import check_time
from proofs.kernel import probability, rules
from proofs.kernel.theorem import KernelError, Theorem
from proofs.logic.build import FALSE, ZERO, conjuncts, fresh, negation
from proofs.logic.substitution import open_binder, substitute
from proofs.logic.terms import INT, SortError, Symbol, Term
from proofs.search.derived import first, next_integer, split

# How hard to try: signs alone; then function classes, the SDP, cases and induction; then wider instances and more time.
EASY, USUAL, HARD = 0, 1, 2
_DEEPEST = 24
_LOG = logging.getLogger(__name__)

Tactic = Callable[["Context", Term, int], Theorem | None]


class Skip(Flag):
    """Work inside a tactic that a scope leaves out, because it is under way further out or is not worth its cost."""

    NOTHING = 0
    PREMISES = auto()  # a search for the premise of an instance, whose own facts would ask for it again
    OPTIMALITY = auto()  # deriving facts about subgradients and families
    LIMITS = auto()  # all reasoning about limits, but for "eventually"
    LONG_LIMITS = auto()  # the long searches about limits
    ABSURD_LIMITS = auto()  # the search for a contradiction among limits
    POTENTIALS = auto()  # trying Lyapunov functions on a goal about limits
    ABSURD_POTENTIALS = auto()  # the same, in search of a contradiction
    THRESHOLDS = auto()  # deriving signs from the facts about every ε


class StuckError(Exception):
    """A side condition was not proved, so the tactic that needed it fails."""

    def __init__(self, condition: Term) -> None:
        self.condition = condition


@dataclass
class Search:
    """What all the scopes of one claim share."""

    tactics: Sequence[Tactic]
    hints: Sequence[Term] = ()
    proved: dict[Term, list[Theorem]] = field(default_factory=dict)
    # For some universal facts: what the lemmas on function classes derive from them, and the facts that they used.
    theories: dict[tuple[object, ...], list[tuple[list[Theorem], list[Theorem]]]] = field(default_factory=dict)
    pending: list[Term] = field(default_factory=list)  # the goals in progress, outermost first
    found: list[Term] = field(default_factory=list)  # key lines that were discovered, such as a potential's step
    # What would have helped and was not proved, with the assumptions under which it was wanted.
    wishes: dict[Term, frozenset[Term]] = field(default_factory=dict)
    exhausted: set[object] = field(default_factory=set)  # templates in which no potential was found
    serial: Iterator[int] = field(default_factory=lambda: count(1))

    @contextmanager
    def guessing(self) -> Iterator[None]:
        """Nobody asked for what is tried in this block, so nothing that it lacks is wished for."""
        wishes, self.wishes = self.wishes, {}
        try:
            yield
        finally:
            self.wishes = wishes


class Context:
    def __init__(self, search: Search, parent: Context | None = None) -> None:
        self.search, self.parent = search, parent
        self.facts: list[Theorem] = list(parent.facts) if parent else []  # no conjunction and no existential
        self.assumptions: set[Term] = set(parent.assumptions) if parent else set()
        self.names: dict[str, Term] = dict(parent.names) if parent else {}  # the latest variable for each bound name
        self.witnesses: dict[Term, tuple[Theorem, Symbol]] = dict(parent.witnesses) if parent else {}
        self.barred: frozenset[Tactic] = parent.barred if parent else frozenset()
        self.skips: Skip = parent.skips if parent else Skip.NOTHING
        self.cases: tuple[Term, ...] = parent.cases if parent else ()  # the disjunctions that were split to get here
        self.guesses: int = parent.guesses if parent else 0  # how many of those no fact suggested
        self.inducting: int = parent.inducting if parent else 0  # how many inductions are open
        self.derivatives: int = parent.derivatives if parent else 0  # how often the goal has been differentiated
        self.present: Term | None = parent.present if parent else None  # if set, recurrences are taken only near it
        self.stated: int = parent.stated if parent else 0  # where in `search.pending` the conclusion stands
        self._inherited = len(self.witnesses)
        self._failed: dict[Term, int] = {}

    def scope(self, *theorems: Theorem) -> Context:
        """A context that knows more. What is proved in it must leave through its `close`."""
        child = Context(self.search, self)
        for theorem in theorems:
            child.add(theorem)
        return child

    def without(self, *tactics: Tactic) -> Context:
        """A scope in which these tactics are not tried. A tactic bars itself so as not to go on for ever."""
        child = self.scope()
        child.barred |= set(tactics)
        return child

    def skipping(self, work: Skip) -> Context:
        child = self.scope()
        child.skips |= work
        return child

    def for_lemma(self) -> Context:
        """A scope whose next goal gets all the tactics of a conclusion, though it serves another goal."""
        child = self.scope()
        child.stated = len(self.search.pending)
        return child

    def knowing(self, wanted: Callable[[Term], object]) -> Context:
        """A scope with only some of the facts, where the others would distract."""
        child = self.scope()
        child.facts = [fact for fact in child.facts if wanted(fact.conclusion)]
        return child

    def supposing(self, formula: Term) -> Context:
        child = self.scope()
        child.assumptions.add(formula)
        child.add(rules.assume(formula))
        return child

    def add(self, theorem: Theorem) -> None:
        known = {fact.conclusion for fact in self.facts}
        self.facts += [fact for fact in self.unpack(theorem) if fact.conclusion not in known]
        self._failed.clear()

    def unpack(self, theorem: Theorem) -> Iterator[Theorem]:
        """Split conjunctions and name witnesses."""
        for part in split(theorem):
            formula = part.conclusion
            if formula.op == "surely":
                yield from self.unpack(probability.on_path(part))
            elif formula.op == "exists":
                yield from self.unpack(self.choose(part)[1])
            elif formula.op == "lt" and all(side.sort is INT for side in formula.args):
                yield next_integer(part)
            else:
                yield part

    def choose(self, existence: Theorem) -> tuple[Term, Theorem]:
        """A witness, and what holds of it."""
        formula = existence.conclusion
        if formula not in self.witnesses:
            name = f"{base_name(formula.symbol)}^{{({next(self.search.serial)})}}"
            self.witnesses[formula] = existence, Symbol(name, formula.symbol.sort)
        value = self.witnesses[formula][1]()
        self.names[base_name(formula.symbol)] = value
        self.assumptions.add(open_binder(formula, value))
        return value, rules.assume(open_binder(formula, value))

    def variable(self, binder: Term, *avoid: Term) -> Symbol:
        """An arbitrary value of a binder's variable, named after it."""
        known = (*self.assumptions, *self.names.values())
        variable = fresh(binder.symbol.name, binder.symbol, binder, *known, *avoid)
        self.names[base_name(binder.symbol)] = variable()
        return variable

    def hinted(self, variable: Symbol) -> list[Term]:
        """The values that the claim's `hints` suggest for a variable of this name."""
        values = [e.args[1] for hint in self.search.hints for e in conjuncts(hint) if _sets(e, variable)]
        return [self.localised(value) for value in values]

    def localised(self, term: Term) -> Term:
        local = {s: self.names[s.name] for s in term.free if s.name in self.names and not s.domain}
        return substitute(term, {s: value for s, value in local.items() if value.sort is s.sort})

    def prove(self, goal: Term, effort: int) -> Theorem | None:
        """A theorem that rests only on this scope's assumptions."""
        search = self.search
        if known := next((t for t in search.proved.get(goal, ()) if t.hypotheses <= self.assumptions), None):
            return known
        if self._failed.get(goal, -1) >= effort or len(search.pending) > _DEEPEST:
            return None
        if goal.op == "ne" and effort == EASY and goal in search.pending[:-1]:
            return None
        check_time()
        self._failed[goal] = effort  # until it is proved, so that no argument goes in a circle
        search.pending.append(goal)
        try:
            theorem = first(self._attempt(t, goal, effort) for t in search.tactics if t not in self.barred)
        except BaseException:
            self._failed.pop(goal, None)
            raise
        finally:
            search.pending.pop()
        if theorem is not None:
            search.proved.setdefault(goal, []).append(theorem)
        return theorem

    def wish(self, formula: Term) -> None:
        """Note a subgoal that may be all that is missing, to report it if the claim stays open."""
        self.search.wishes.setdefault(formula, frozenset(self.assumptions))

    def side_condition(self, goal: Term) -> Theorem | None:
        """One that is plainly false is not searched for: only a contradiction would give it."""
        if theorem := self.prove(goal, EASY):
            return theorem
        is_false = goal.op in ("le", "lt") and not goal.random and self.prove(negation(goal), EASY)
        return None if is_false else self.prove(goal, USUAL)

    def need(self, goal: Term, effort: int) -> Theorem:
        if (theorem := self.prove(goal, effort)) is None:
            raise StuckError(goal)
        return theorem

    def follow(self, goal: Term, effort: int, *theorems: Theorem) -> Theorem | None:
        """Prove the goal with the help of more facts."""
        return self.scope(*theorems).establish(goal, effort)

    def establish(self, goal: Term, effort: int) -> Theorem | None:
        """Prove the goal and leave the scope."""
        theorem = self.prove(goal, effort)
        return theorem and self.close(theorem)

    def _attempt(self, tactic: Tactic, goal: Term, effort: int) -> Theorem | None:
        try:
            theorem = tactic(self, goal, effort)
            return theorem and self.settle(theorem)
        except (StuckError, KernelError, SortError, ArithmeticError):  # a tactic guesses, and the kernel may refuse
            _LOG.debug("%s failed", tactic.__name__, exc_info=True)
            return None

    def settle(self, theorem: Theorem) -> Theorem:
        """Prove that the divisors which the normal form cancelled are not zero."""
        owed = sorted(theorem.hypotheses - self.assumptions, key=lambda formula: formula.key)
        return rules.cut(theorem, tuple(self._nonzero(formula) for formula in owed)) if owed else theorem

    def _nonzero(self, formula: Term) -> Theorem:
        if formula.op != "ne" or formula in self.search.pending[:-1]:
            raise StuckError(formula)
        outside = self  # a case may itself divide by it, and then no fact there can be used
        while outside.cases and outside.parent:
            outside = outside.parent
        return self.prove(formula, EASY) or outside.prove(formula, EASY) or self.need(formula, USUAL)

    def close(self, theorem: Theorem) -> Theorem:
        """Eliminate the witnesses that were named in this scope."""
        theorem = self.settle(theorem)
        for formula, (existence, variable) in reversed(list(self.witnesses.items())[self._inherited :]):
            if open_binder(formula, variable()) in theorem.hypotheses:
                theorem = rules.choose(self.settle(existence), variable, theorem)
        return theorem

    @property
    def conclusion(self) -> Term:
        """What the search was asked to prove."""
        return self.search.pending[0]

    def is_conclusion(self, goal: Term) -> bool:
        return goal is self.conclusion

    @property
    def in_conclusion(self) -> bool:
        """Whether the goal in hand came from taking the conclusion apart, and so is no mere side condition."""
        outer = self.search.pending[self.stated : -1]
        return all(goal.op in ("and", "implies", "forall", "surely") for goal in outer)

    @property
    def refuting(self) -> bool:
        """Whether the goal in hand serves a proof by contradiction."""
        return FALSE in self.search.pending

    @property
    def doubtful(self) -> set[Term]:
        """Divisors that are being proved non-zero: a fact that divides by one cannot help."""
        return {goal.args[0] for goal in self.search.pending if goal.op == "ne" and goal.args[1] is ZERO}

    @property
    def absurd(self) -> Theorem | None:
        return next((fact for fact in self.facts if fact.conclusion is FALSE), None)


def base_name(variable: Symbol) -> str:
    return variable.name.rstrip("'")


def _sets(equation: Term, variable: Symbol) -> bool:
    target = equation.args[0]
    return target.symbol.name == base_name(variable) and not target.args and target.sort is variable.sort
