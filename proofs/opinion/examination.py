"""The opinion on one certificate: each of its steps, and then the claim or the counterexample itself."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial

from proofs import budget, falsify, search
from proofs.falsify.strategies import explore
from proofs.kernel.instance import Counterexample
from proofs.kernel.theorem import Theorem
from proofs.kernel.verdict import Contradiction, Evidence, Proof, WorstCase
from proofs.logic.build import FALSE
from proofs.logic.claim import Claim, Sequent
from proofs.logic.printing import text
from proofs.logic.randomness import sure
from proofs.opinion import symbolic, tables, worlds
from proofs.opinion.record import Opinion, UncheckedError
from proofs.opinion.steps import ARITHMETIC

WORLDS = 3  # for each step
EXAMPLES = 8  # that Hypothesis draws for the falsifier, each with a batch of rows
SEEDS = 30  # that it draws for worlds.py


class ObjectionError(Exception):
    """The text is the objection."""


def examine(claim: Claim, decided: Iterable[tuple[Sequent, Evidence]], attacking: bool = True) -> Opinion:
    """The opinion on a verdict that rests on all of this evidence."""
    confirmed, attacked, unchecked = 0, False, dict[str, None]()
    try:
        for sequent, evidence in decided:
            checks: list[Callable[[], bool]] = [partial(check_step, step) for step in steps_of(theorems_of(evidence))]
            checks.append(partial(_check_instance, sequent, evidence))
            for check in checks:
                budget.spend(0)
                try:
                    confirmed += check()
                except UncheckedError as what:
                    unchecked[str(what)] = None
            if attacking and isinstance(evidence, Proof | Contradiction):
                attack(claim, sequent if isinstance(evidence, Proof) else Sequent(sequent.hypotheses, FALSE))
                attacked = True
    except ObjectionError as objection:
        return Opinion(False, str(objection), confirmed, attacked, tuple(unchecked))
    return Opinion(True, "", confirmed, attacked, tuple(unchecked))


def theorems_of(evidence: Evidence) -> list[Theorem]:
    if isinstance(evidence, Counterexample):
        return list(evidence.theorems)
    own = evidence.theorems if isinstance(evidence, WorstCase) else [evidence.theorem]
    return [*own, evidence.defined.conclusion, *(theorem for _, theorem in evidence.defined.hypotheses)]


def steps_of(roots: Sequence[Theorem]) -> Iterator[Theorem]:
    stack, seen = list(roots), set()
    while stack:
        if (theorem := stack.pop()) not in seen:
            seen.add(theorem)
            stack += theorem.premises
            yield theorem


@lru_cache(maxsize=8192)  # a lemma's steps are in every certificate that uses it
def check_step(step: Theorem) -> bool:
    """Whether it is a step of arithmetic. Raises ObjectionError or UncheckedError."""
    if False in worlds.trials(step, WORLDS):
        raise ObjectionError(f"an instance breaks the step {text(step.conclusion)}, by the rule {step.rule}")
    if step.rule in ARITHMETIC and not ARITHMETIC[step.rule](step):
        raise ObjectionError(f"SymPy and Z3 reject the step {text(step.conclusion)}, by the rule {step.rule}")
    return step.rule in ARITHMETIC


def _check_instance(sequent: Sequent, evidence: Evidence) -> bool:
    if isinstance(evidence, WorstCase):
        if not tables.is_counterexample(sequent, evidence):
            raise ObjectionError("the table breaks a hypothesis or meets the conclusion")
        raise UncheckedError("that maps of the classes pass through the table")
    if isinstance(evidence, Counterexample) and not symbolic.is_counterexample(sequent, evidence):
        raise ObjectionError("in SymPy, the instance breaks a hypothesis or meets the conclusion")
    return isinstance(evidence, Counterexample)


def attack(claim: Claim, sequent: Sequent) -> None:
    """Hypothesis draws instances for the exact evaluator, and then for the falsifier, which knows function classes."""
    hypotheses = [sure(hypothesis) for hypothesis in sequent.hypotheses]

    def breaks(plan: Sequence[tuple[str, int]]) -> bool:
        if worlds.trial(hypotheses, sequent.conclusion, seed=dict(plan).get("seed", 0)) is False:
            raise ObjectionError("Hypothesis found an instance that breaks the claim in exact arithmetic")
        return False

    explore({"seed": 2**12}, breaks, SEEDS)
    if found := falsify.hunt(claim, sequent, EXAMPLES, search.prove):
        values = ", ".join(
            f"{text(symbol(*(p() for p in v.parameters)))} = {text(v.body)}" for symbol, v in found.values
        )
        raise ObjectionError(f"Hypothesis found a counterexample: {values}")
