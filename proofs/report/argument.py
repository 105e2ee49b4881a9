"""A certificate as an argument that a person can follow: its main steps, without the bookkeeping."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import NamedTuple, cast

from proofs.kernel.arithmetic import Row, modulo
from proofs.kernel.run.bound import Use
from proofs.kernel.theorem import Theorem, assumed, premises
from proofs.logic.build import FALSE, ONE, ZERO_VECTOR, eq, le, mul, negation, slack
from proofs.logic.clauses import clauses
from proofs.logic.normal import simplify
from proofs.logic.substitution import open_binder, substitute
from proofs.logic.terms import INT, VECTOR, Symbol, Term, subterms
from proofs.report import derivations
from proofs.report.derivations import PASSING, first, general, is_idle, is_routine, is_sign, restated
from proofs.report.formulas import Math
from proofs.report.idea import Gist
from proofs.report.names import Name, Names
from proofs.report.neat import neat
from proofs.report.shorthand import Shorthand
from proofs.report.words import Word, Words, joined

STEPS = 16  # after this many, a fact that was derived on the way is stated without its derivation
POINTS = 8  # a run with no more inequalities than this has each written out

_FACTS = {
    "definition": "by definition",
    "tower": "the tower property",
    "square": "a square",
    "positive_square": "a square",
    "enclosure": "by rational bounds",
    "unit_vector": "a unit vector exists",
    "limit_value": "by the definition of a limit",
    "discrete": "integers are discrete",
    "excluded_middle": "one or the other",
}
_ASSUMED = Name("", "the assumption above")
_EXPLAINED = ("by ", "from ", "derived ")  # a reason that starts so needs no word before it
_HENCE = {"average": "Take expectations:", "differentiate": "Differentiate:"}


class Line(NamedTuple):
    """A multiple of a fact, in a sum."""

    multiplier: Math | None
    facts: tuple[Math, ...]  # several are multiplied
    reason: Words


@dataclass
class Step:
    words: Words
    lines: Sequence[Line] = ()
    closing: Words = ()
    inner: list[Step] = field(default_factory=list)
    where: Sequence[Math] = ()  # the names that it brings in
    label: str = ""  # by which later steps refer to it


class Source(NamedTuple):
    name: Name
    points: tuple[Term, ...] = ()
    conditions: tuple[Theorem, ...] = ()  # its premises that had to be proved


def argument(theorem: Theorem, names: Names, shorthand: Shorthand) -> tuple[list[Step], Gist]:
    telling = _Telling(names, shorthand)
    return telling.steps(theorem), telling.gist


class _Telling:
    def __init__(self, names: Names, shorthand: Shorthand) -> None:
        self.names, self.shorthand, self.math, self.told = names, shorthand, shorthand.math, 0
        self.labels: dict[Theorem, str] = {}  # not by conclusion: another case may reach the same in its own way
        self.invariants: set[Term] = set()
        self.gist, self.depth = Gist(), 0  # how far the telling is within proofs of side facts

    def steps(self, theorem: Theorem) -> list[Step]:
        goal, used, source = theorem.conclusion, premises(theorem.arguments), self.source(theorem)
        if not source and (inside := derivations.unwrapped(theorem)):
            return self.steps(inside)
        if source or general(theorem) is not theorem:
            return [*self.support(theorem), self.step(*self.claim(goal), *self.because(theorem), ".")]
        match theorem.rule, theorem.arguments:
            case "detach", (Theorem(rule="induction") as principle, Theorem(rule="conjoin") as both):
                return [self.induction(principle, *premises(both.arguments))]
            case "generalise" | "discharge", _:
                return self.supposing(theorem)
            case "cases", _:
                return self.cases(goal, used[0], used[1:])
            case "witness", _ if derivations.is_threshold(theorem):  # the range that follows shows it
                return self.steps(used[0])
            case "witness", (_, Term() as value, _):
                self.note("giving a witness")
                return [self.heading("Take ", self.math(eq(goal.symbol(), value)), "."), *self.steps(used[0])]
            case "choose", (_, Symbol() as variable, _):
                return self.choice(variable, used[0], used[1])
            case "conjoin", _:
                return self.conjunction(theorem)
            case "combine", _:
                return self.combination(goal, theorem)
            case "finite_run", (_, tuple(scales), _, _, tuple(rows), *_):
                return [self.run(goal, scales, rows)]
            case "entail" | "contradict" | "antisymmetry", _:
                known = [fact for fact in premises(theorem.arguments[:2]) if not is_idle(fact)]
                before = [step for fact in known for step in self.support(fact)]
                lines = [self.line(ONE, (fact,)) for fact in known if theorem.rule != "entail" or not is_routine(fact)]
                ending = (
                    " follows",
                    ", as Z3 decides," * (theorem.rule == "entail"),
                    " from:" if lines else " from the bounds at hand.",
                )
                return [*before, self.step(*self.claim(goal), *ending, lines=lines)]
            case "cut" | "convert" | "surely" | "disjoin" | "distinct", _:
                asides = (t for t in used[1:] if theorem.rule == "cut" and t.conclusion.op != "ne")
                return [*(step for aside in asides for step in self.support(aside)), *self.steps(used[0])]
        self.gist.averages |= theorem.rule == "average"
        before = [step for premise in used for step in self.support(premise)]
        return [*before, self.step(_HENCE.get(theorem.rule, "Hence"), " ", self.math(goal), ".")]

    def step(self, *words: Word, lines: Sequence[Line] = (), closing: Words = ()) -> Step:
        self.told += 1
        return Step(words, lines, closing, where=self.shorthand.definitions())

    def heading(self, *words: Word, inner: Sequence[Step] = ()) -> Step:
        """It is not counted among the steps."""
        return Step(words, inner=list(inner), where=self.shorthand.definitions())

    def conjunction(self, theorem: Theorem) -> list[Step]:
        parts = [part for part in derivations.conjoined(theorem) if not self.is_at_hand(part)]
        if not parts:
            return [self.step("The conditions hold by the assumptions above.")]
        sources = set(map(self.source, parts))
        if len(sources) == 1 and None not in sources and parts[0].conclusion.op == "converges":  # it is one limit
            limit = self.math(theorem.conclusion if len(parts) > 1 else parts[0].conclusion)
            return [*self.support(parts[0]), self.step(limit, *self.because(parts[0]), ".")]
        return [step for part in parts for step in self.steps(part)]

    def note(self, *manner: Word) -> None:
        if not self.depth:
            self.gist.manner = self.gist.manner or manner

    def is_at_hand(self, theorem: Theorem) -> bool:
        """Whether it needs no telling: it was supposed as it stands, or it only places an index."""
        source = self.source(theorem)
        counts = is_routine(theorem) and all(side.sort is INT for side in theorem.conclusion.args)
        return counts or is_idle(theorem) or source == Source(_ASSUMED)

    def claim(self, goal: Term) -> Words:
        return ("A contradiction",) if goal is FALSE else (self.math(goal),)

    def source(self, theorem: Theorem) -> Source | None:
        """The hypothesis, lemma or earlier step of which this is an instance, if it is one."""
        points: list[Term] = []
        conditions: list[Theorem] = []
        while (name := self.name(theorem)) is None:
            used = premises(theorem.arguments)
            if theorem.rule not in (*PASSING, "generalise"):
                return None
            if theorem.rule == "specialise":
                points[:0] = _points(used[0].conclusion, cast("tuple[Term, ...]", theorem.arguments[1]))
            conditions += used[1:] if theorem.rule == "detach" else []
            theorem = used[0]
        return Source(name, tuple(points), tuple(conditions))

    def name(self, theorem: Theorem) -> Name | None:
        if theorem.conclusion in self.names:
            return self.names[theorem.conclusion]
        if theorem in self.labels:
            return Name("", self.labels[theorem])
        if theorem.rule == "assume":
            return Name("", "the induction hypothesis") if theorem.conclusion in self.invariants else _ASSUMED
        if theorem.rule == "cite":
            return Name("claim", str(theorem.arguments[0]))
        return Name("", _FACTS[theorem.rule]) if theorem.rule in _FACTS else None

    def citation(self, source: Source) -> Words:
        self.gist.applied.append(source.name)
        at = joined(map(self.math, source.points))
        given = self.resting([c for c in source.conditions if c.conclusion.op == "forall"], "forall")
        return (*source.name.words, *((" at ", *at) if at else ()), *([f", with {given}"] if given else ()))

    def resting(self, theorems: Sequence[Theorem], op: str = "") -> str:
        """The hypotheses on which they rest."""
        found = (self.names[h] for h in assumed(*theorems) if h in self.names and op in ("", h.op))
        labels = {str(name.label) for name in found if name.kind in ("hypothesis", "step")}
        return ", ".join(sorted(labels, key=lambda label: (len(label), label)))

    def support(self, theorem: Theorem) -> list[Step]:
        """The steps that lead to a fact which is about to be used. The last is numbered, and so names it."""
        if source := self.source(theorem):
            conditions = (part for condition in source.conditions for part in derivations.conjoined(condition))
            return [step for condition in conditions for step in self.support(condition)]
        if general(theorem) is not theorem and not derivations.unwrapped(theorem):
            before = self.support(general(theorem))
            return before + self.support(theorem) if self.source(theorem) else before
        if derivations.is_evident(theorem) or self.told > STEPS:
            return []
        if (fact := restated(theorem)) is not None:
            return self.support(fact)
        self.depth += 1
        steps = self.steps(theorem)
        self.depth -= 1
        if len(steps) > 1 and theorem.rule not in ("combine", "entail", "average", "cut"):
            steps = [self.heading(self.math(theorem.conclusion), ", as follows.", inner=steps)]
        if steps:
            self.labels[theorem] = steps[-1].label = steps[-1].label or f"({len(set(self.labels.values())) + 1})"
        return steps

    def reason(self, theorem: Theorem) -> Words:
        if source := self.source(theorem):
            return self.citation(source)
        if (fact := restated(theorem)) is not None:
            words = self.reason(fact)
            if derivations.is_squared(theorem):
                return (*words, ", squared")
            return words if str(words[0]).startswith(_EXPLAINED) else ("from ", *words)
        if general(theorem) is not theorem:
            return self.reason(general(theorem))
        means = "by signs" if derivations.is_evident(theorem) else "derived in the certificate"
        given = self.resting([theorem])
        return (f"{means}, from {given}" if given else means,)

    def because(self, theorem: Theorem) -> Words:
        words = self.reason(theorem)
        return (", " if str(words[0]).startswith(_EXPLAINED) else ", by ", *words)

    def origin(self, theorem: Theorem) -> Name | None:
        """The named fact that this restates or specialises."""
        if source := self.source(theorem):
            return source.name
        fact = restated(theorem)
        return self.origin(fact) if fact else None

    def induction(self, principle: Theorem, base: Theorem, step: Theorem) -> Step:
        every = principle.conclusion.body
        index, start = every.symbol(), every.body.args[0].args[0]
        self.note("induction on ", self.math(index))
        self.gist.invariants[every] = self.shorthand.in_full(every)
        head = self.step("By induction on ", self.math(index), ", with the invariant ", self.math(every), ".")
        head.inner = [Step(("Base case, ", self.math(eq(index, start)), "."), inner=self.steps(base))]
        self.invariants.add(every.body.body)
        for rule in ("generalise", "discharge", "discharge"):  # of the index, its range and the hypothesis
            step = first(step) if step.rule == rule else step
        label = ("Step from ", self.math(index), " to ", self.math(index + 1), ".")
        head.inner.append(Step(label, inner=self.steps(step)))
        return head

    def supposing(self, theorem: Theorem) -> list[Step]:
        fixed: list[Term] = []
        supposed: list[Term] = []
        with ExitStack() as scope:
            while theorem.rule in ("generalise", "discharge") and theorem.conclusion not in self.names:
                match theorem.arguments:
                    case (Term() as goal, Symbol() as variable, _):
                        scope.enter_context(self.shorthand.calling(variable, _letter(goal.symbol)))
                        fixed.append(variable())
                    case (Term() as premise, _) if premise not in self.names:
                        supposed.append(premise)
                theorem = first(theorem)
            setting = self.setting(fixed, supposed)
            opening, steps = self.heading("Fix " if fixed else "Suppose ", *setting, "."), self.steps(theorem)
        if fixed and len(steps) == 1 and isinstance(steps[0].words[0], Math) and not opening.where:
            return [replace(steps[0], words=("For ", *setting, ", ", *steps[0].words))]
        return [opening, *steps] if setting else steps

    def setting(self, fixed: Sequence[Term], supposed: Sequence[Term]) -> Words:
        """As in: k ≥ 1; or x, y with x ≠ y."""
        if len(fixed) == len(supposed) == 1 and supposed[0].op in ("le", "lt") and fixed[0] in supposed[0].args:
            return (self.math(supposed[0], turned=fixed[0] is supposed[0].body),)
        groups = (joined(map(self.math, fixed)), joined(map(self.math, supposed), " and "))
        return joined(filter(None, groups), " with ")

    def choice(self, variable: Symbol, existence: Theorem, rest: Theorem) -> list[Step]:
        before, reason = self.support(existence), self.because(existence)
        with self.shorthand.calling(variable, _letter(existence.conclusion.symbol)):
            chosen = self.math(open_binder(existence.conclusion, variable()))
            step = self.step("Choose ", self.math(variable()), " with ", chosen, *reason, ".")
            return [*before, step, *self.steps(rest)]

    def cases(self, goal: Term, disjunction: Theorem, branches: Sequence[Theorem]) -> list[Step]:
        alternatives = disjunction.conclusion.args
        if not branches:
            return self.steps(disjunction)
        if alternatives == (goal, negation(goal)):
            self.note("contradiction")
            return [
                self.heading("Suppose, to the contrary, ", self.math(alternatives[1]), "."),
                *self.steps(branches[1]),
            ]
        self.note("cases")
        before = self.support(disjunction)
        if self.told > 2 * STEPS:
            return [*before, self.step(*self.claim(goal), ", by further cases that are in the certificate.")]
        for case, branch in zip(alternatives, branches, strict=True):
            before.append(head := self.heading("Case ", self.math(case), "."))
            head.inner = self.steps(branch)
        return before

    def combination(self, goal: Term, theorem: Theorem, manner: str = "") -> list[Step]:
        """The slack of the goal is the sum of the rows."""
        own, rows, equations = cast("tuple[Term, Sequence[Row], tuple[Theorem, ...]]", theorem.arguments)
        rows = [row for row in derivations.unfolded(rows) if not is_idle(*row[1])]
        facts = [fact for _, factors in rows for fact in factors]
        if (pathwise := derivations.pathwise(facts)) is not None:
            self.gist.averages = True
            return self.combination(goal, pathwise, ", in expectation,")
        if len(facts) == 1 and neat(facts[0].conclusion) is neat(own):  # it only passes that on
            return self.steps(facts[0])
        solved = [e for e in equations if e.conclusion.args[0].op in ("symbol", "gradient")]
        form, iterates = modulo(equations)[0], (e.conclusion.args[0] for e in solved)
        vectors = (x for x in iterates if (x.op, x.sort) == ("symbol", VECTOR))
        self.shorthand.known |= {simplify(form(x).term(ZERO_VECTOR)): x for x in vectors}
        before = [step for fact in facts for step in self.support(fact)]
        lines = [self.line(*row) for row in sorted(rows, key=lambda row: [f.rule for f in row[1][-1:]] == ["square"])]
        self.gist.added += filter(None, (self.origin(fact) for fact in facts if not is_routine(fact)))
        self.gist.squares |= any(map(derivations.is_completed, facts))
        left = set(subterms(derivations.remainder(own, rows))) if solved else set()
        needed = (e for e in solved if simplify(e.conclusion.args[0]) in left)
        using = joined((self.shorthand.plain(neat(e.conclusion)), " (", *self.reason(e), ")") for e in needed)
        closing: Words = ("This uses ", *using, ".") if using else ()
        if not lines:
            return [self.step(*self.claim(goal), ", by algebra.", closing=closing)]
        verb = f" is{manner} the sum of:" if len(lines) > 1 else f" follows{manner} from:"
        return [*before, self.step(*self.claim(goal), verb, lines=lines, closing=closing)]

    def run(self, goal: Term, scales: Sequence[Theorem], rows: Sequence[Use]) -> Step:
        """A short run has a line for each inequality, and a long one for each fact, wherever it is taken."""
        self.note("one sum of squares")
        self.gist.added += filter(None, (self.origin(fact) for fact, _, _ in rows))
        if len(rows) <= POINTS:
            distinct = {simplify(slack(_taken(*row))): row for row in rows}
            lines = [self.instance(*row) for row in distinct.values()]
        else:
            counts = Counter(row[:2] for row in rows)
            lines = [self.instance(*fact, (), f"; {count} times" * (count > 1)) for fact, count in counts.items()]
        ones = joined(self.math(eq(scale.conclusion.body, 1)) for scale in scales)
        start = ("By rescaling, take ", *ones, ". Then ") if ones else ()
        verb = " is a sum of squares and of multiples of these:" if lines else " is a sum of squares."
        closing = ("The weights are in the certificate.",) if lines else ()
        return self.step(*start, *self.claim(goal), verb, lines=lines, closing=closing)

    def instance(self, fact: Theorem, position: int, values: Sequence[Term], remark: str = "") -> Line:
        return Line(None, (self.stated(_taken(fact, position, values), fact),), (*self.reason(fact), remark))

    def stated(self, relation: Term, fact: Theorem) -> Math:
        """The way round that its origin is written."""
        origin = self.origin(fact)
        return self.math(relation, turned=origin.descends if origin and origin.kind else None)

    def line(self, coefficient: Term, factors: Sequence[Theorem]) -> Line:
        """A factor 0 ≤ λ in the parameters multiplies the others."""
        if len(factors) > 1 and all(map(is_sign, factors)):
            product, given = mul(coefficient, *(slack(f.conclusion) for f in factors)), self.resting(factors)
            return Line(None, (self.math(le(0, product)),), ("factor by factor" + (given and f", from {given}"),))
        signs = [f for f in factors[:-1] if is_sign(f)]
        facts = [f for f in factors[:-1] if not is_sign(f)] + list(factors[-1:])
        facts = [derivations.as_given(fact) for fact in facts]
        multiplier = neat(mul(coefficient, *(slack(f.conclusion) for f in signs)))
        reasons = dict.fromkeys(self.reason(fact) for fact in facts)
        shown = tuple(self.stated(fact.conclusion, fact) for fact in facts)
        written = None if multiplier is ONE else self.shorthand.multiplier(multiplier)
        return Line(written, shown, joined(reasons, " times ") or ("a constant",))


def _letter(variable: Symbol) -> str:
    """Its name, without the marks by which a search keeps its variables apart."""
    return re.sub(r"#.*|\^\{\(\d+\)\}|'", "", variable.name) or "j"


def _taken(fact: Theorem, position: int, values: Sequence[Term]) -> Term:
    """A clause of a fact, at these values of its first variables."""
    variables, _, body = clauses(fact.conclusion)[position]
    return substitute(body, dict(zip(variables, values, strict=False)))


def _points(formula: Term, values: Sequence[Term]) -> Sequence[Term]:
    """The values at which a formula is taken. That a formula in k is taken at k goes without saying."""
    return () if values == (formula.symbol(),) and formula.symbol.sort is INT else values
