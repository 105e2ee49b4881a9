"""Theorems, which only rules can make.

`hypotheses ⊢ conclusion` means: in every dimension, on every filtered standard probability space, for all values of
the free symbols, almost every sample path that meets the hypotheses meets the conclusion. Conditional expectations
are regular, so their algebra holds path by path, and the null set depends on no variable but those in `pinned`.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import NamedTuple, ParamSpec, cast

from proofs.kernel.signatures import accepts
from proofs.logic.randomness import deterministic
from proofs.logic.terms import BOOL, Symbol, Term


class KernelError(Exception):
    """A rule, an instance or a certificate is refused."""


# What damaged data raises before any `require` sees it.
MALFORMED = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)


def require(condition: object, reason: str) -> None:
    if not condition:
        raise KernelError(reason)


class Theorem:
    __slots__ = ("arguments", "cites", "conclusion", "hypotheses", "obligations", "pinned", "premises", "rule")
    hypotheses: frozenset[Term]
    conclusion: Term
    cites: frozenset[tuple[str, Term]]  # the statements assumed, by name
    obligations: frozenset[str]  # SMT-LIB problems assumed unsatisfiable
    pinned: frozenset[Symbol]  # an uncountable union of null sets is not null, so these cannot be generalised
    rule: str
    arguments: tuple[object, ...]
    premises: tuple[Theorem, ...]  # those among the arguments

    def __init__(self) -> None:
        raise KernelError("only a rule can make a theorem")

    def __setattr__(self, name: str, value: object) -> None:
        raise KernelError("a theorem cannot be changed")

    def __reduce__(self) -> str:
        raise KernelError("a theorem travels as a certificate")

    def __repr__(self) -> str:
        return f"⊢ {self.conclusion!r}"


class Inference(NamedTuple):
    """What a rule derives. The citations, obligations and pins of its premises are added for it."""

    conclusion: Term
    hypotheses: frozenset[Term] = frozenset()
    cites: frozenset[tuple[str, Term]] = frozenset()
    obligations: frozenset[str] = frozenset()
    pinned: frozenset[Symbol] = frozenset()


P = ParamSpec("P")
RULES: dict[str, Callable[..., Theorem]] = {}


def rule(infer: Callable[P, Inference]) -> Callable[P, Theorem]:
    wrong_type = f"an argument of {infer.__name__} has the wrong type"

    @wraps(infer)
    def derive(*arguments: P.args, **options: P.kwargs) -> Theorem:
        require(not options, "a rule takes its arguments in order, as a certificate stores them")
        require(accepts(infer)(arguments), wrong_type)
        step, used = infer(*arguments, **options), tuple(dict.fromkeys(premises(arguments)))
        require(step.conclusion.sort is BOOL, "a theorem is a formula")
        cites, obligations, pinned = step.cites, step.obligations, step.pinned
        for premise in used:
            if premise.cites or premise.obligations or premise.pinned:
                cites, obligations = cites | premise.cites, obligations | premise.obligations
                pinned |= premise.pinned
        if pinned and all(map(deterministic, (step.conclusion, *step.hypotheses))):
            pinned = frozenset()  # true on almost every path, and the same on all
        fields = {
            "hypotheses": step.hypotheses,
            "conclusion": step.conclusion,
            "cites": cites,
            "obligations": obligations,
            "pinned": pinned,
            "rule": infer.__name__,
            "arguments": arguments,
            "premises": used,
        }
        theorem = object.__new__(Theorem)
        for name, value in fields.items():
            object.__setattr__(theorem, name, value)
        return theorem

    # The same step gives the same object, so a lemma that many certificates share is replayed and stored once.
    RULES[infer.__name__] = remembered = lru_cache(maxsize=4096, typed=True)(derive)
    return cast("Callable[P, Theorem]", remembered)


def premises(arguments: tuple[object, ...]) -> list[Theorem]:
    """The theorems among them."""
    found = []
    for argument in arguments:
        if type(argument) is Theorem:
            found.append(argument)
        elif type(argument) is tuple:
            found += premises(argument)
    return found


def assumed(*theorems: Theorem) -> frozenset[Term]:
    """The hypotheses of all of them."""
    return frozenset().union(*[t.hypotheses for t in theorems])


def parts(formula: Term, *ops: str) -> tuple[Term, ...]:
    if formula.op not in ops:
        raise KernelError(f"expected a formula of the form {' or '.join(ops)}, not {formula.op}")
    return formula.args
