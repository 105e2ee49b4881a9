"""What a theorem of a certificate amounts to, once its bookkeeping is set aside."""

from collections.abc import Sequence
from typing import cast

from proofs.kernel.arithmetic import Row
from proofs.kernel.theorem import Theorem, premises
from proofs.logic.build import FALSE, ONE, ZERO, add, inner, le, mul, slack
from proofs.logic.normal import simplify
from proofs.logic.terms import VECTOR, Term
from proofs.report.neat import is_parameter, neat, size

_GROWTH = 4  # a formula that is this many times as long as a fact is more than a restatement of it
# Each restates or specialises its first premise.
PASSING = ("specialise", "detach", "convert", "conjunct", "on_path", "surely", "instantiate", "cut", "distinct")
_WRAPPING = ("generalise", "discharge", "cut", "convert", "surely")


def first(theorem: Theorem) -> Theorem:
    return theorem.premises[0]


def rows_of(combination: Theorem) -> Sequence[Row]:
    return cast("Sequence[Row]", combination.arguments[1])


def general(theorem: Theorem) -> Theorem:
    """The fact of which this is an instance or a part."""
    while theorem.rule in ("specialise", "detach", "conjunct", "on_path", "instantiate"):
        if first(theorem).rule == "induction":
            break
        theorem = first(theorem)
    return theorem


def unwrapped(theorem: Theorem) -> Theorem | None:
    """The proof of B within this one, if it only supposes A to prove B, and then proves A."""
    inside = general(theorem)
    if inside is theorem or inside.rule != "discharge":
        return None
    while inside.rule == "discharge" and inside.conclusion is not theorem.conclusion:
        inside = first(inside)
    return inside if inside.conclusion is theorem.conclusion else None


def conjoined(theorem: Theorem) -> list[Theorem]:
    """Its parts, if it only puts them together."""
    if theorem.rule != "conjoin":
        return [theorem]
    return [part for premise in premises(theorem.arguments) for part in conjoined(premise)]


def is_evident(theorem: Theorem) -> bool:
    """Whether it says, perhaps for all large k, only what holds by algebra or by the signs of its factors."""
    while not is_routine(theorem) and (theorem.rule in _WRAPPING or is_threshold(theorem)):
        theorem = first(theorem)
    goal = theorem.conclusion
    if goal.op not in ("le", "eq") or is_routine(theorem):
        return is_routine(theorem)
    low, high = map(neat, goal.args)
    length = high.args[0] if high.op == "power" and high.body.op == "number" else high
    is_length = goal.op == "le" and low is ZERO and length.op in ("norm", "abs")
    return is_length or is_idle(theorem) or (is_parameter(goal) and simplify(low - high) is ZERO)


def is_threshold(theorem: Theorem) -> bool:
    """Whether it gives the N of ∃N: ∀k ≥ N: …"""
    goal = theorem.conclusion
    if theorem.rule != "witness" or goal.body.op != "forall" or goal.body.body.op != "implies":
        return False
    return goal.body.body.args[0] is le(goal.symbol(), goal.body.symbol())


def is_completed(theorem: Theorem) -> bool:
    """Whether it is the square of a sum."""
    return theorem.rule == "square" and theorem.conclusion.body.args[0].op == "add"


def is_sign(theorem: Theorem) -> bool:
    goal = theorem.conclusion
    return goal.op != "eq" and goal.args[0] is ZERO and is_parameter(goal) and theorem.rule != "square"


def is_routine(theorem: Theorem) -> bool:
    """A relation between constants, or a sign that needs no fact but others of its kind."""
    goal = theorem.conclusion
    constant = all(not symbol.domain for symbol in goal.free) or (ZERO in goal.args and theorem.rule != "entail")
    return goal.op in ("le", "lt", "ne", "eq") and is_parameter(goal) and constant


def restated(theorem: Theorem) -> Theorem | None:
    """The one fact of which this is a rearrangement, a multiple or the square."""
    while theorem.rule in ("cut", "convert", "generalise"):
        theorem = first(theorem)
        if theorem.rule not in ("cut", "convert", "generalise", "combine"):
            return theorem if theorem.rule in PASSING else None
    if theorem.rule != "combine":
        return None
    facts = {f for _, factors in rows_of(theorem) for f in factors if not is_routine(f)}
    facts = {f for f in facts if not _by_definition(f)} or facts
    evident = len(facts) == 1 and size(theorem.conclusion) < _GROWTH * size(next(iter(facts)).conclusion)
    return facts.pop() if evident else None


def is_squared(theorem: Theorem) -> bool:
    """Whether it restates a fact by multiplying that by itself."""
    while theorem.rule in ("cut", "convert"):
        theorem = first(theorem)
    fact = restated(theorem)
    return theorem.rule == "combine" and any(factors.count(fact) > 1 for _, factors in rows_of(theorem) if fact)


def as_given(fact: Theorem) -> Theorem:
    """a ≤ b for 0 ≤ b − a."""
    given = restated(fact)
    if given is None or given.conclusion.op != fact.conclusion.op or fact.conclusion.op not in ("le", "lt"):
        return fact
    return given if simplify(slack(given.conclusion) - slack(fact.conclusion)) is ZERO else fact


def _by_definition(theorem: Theorem) -> bool:
    used = [premise for premise in premises(theorem.arguments[:2]) if premise.conclusion.free]
    return theorem.rule == "definition" or (bool(used) and all(map(_by_definition, used)))


def pathwise(facts: Sequence[Theorem]) -> Theorem | None:
    """The combination on each sample path, if the facts are only its average."""
    main = [f for f in facts if (first(f) if f.rule == "detach" else f).rule != "tower"]
    if len(main) != 1 or main[0].rule != "average":
        return None
    averaged = first(main[0])
    while averaged.rule == "cut":
        averaged = first(averaged)
    return averaged if averaged.rule == "combine" else None


def unfolded(rows: Sequence[Row]) -> Sequence[Row]:
    """A goal that only restates a sign is shown with the rows that prove the sign."""
    match rows:
        case [(coefficient, (sign,))] if coefficient is ONE and is_routine(sign):
            while sign.rule in ("cut", "convert"):
                sign = first(sign)
            if sign.rule == "combine":
                return unfolded(rows_of(sign))
    return rows


def is_idle(*facts: Theorem) -> bool:
    """One of them is such as ‖v‖‖v‖ = ⟨v, v⟩, which reads as a = a."""
    relations = (fact.conclusion for fact in facts if fact.conclusion.op in ("eq", "le"))
    return any(len({_spelling(side) for side in r.args}) == 1 for r in relations) or any(map(_is_identity, facts))


def _is_identity(theorem: Theorem) -> bool:
    """Whether it only says that ρᵏ is ρ ρᵏ⁻¹, or the like: it adds up nothing, and uses no hypothesis."""
    while theorem.rule in ("cut", "convert"):
        theorem = first(theorem)
    if theorem.rule != "combine" or theorem.conclusion.op != "le" or rows_of(theorem):
        return False
    equations = cast("Sequence[Theorem]", theorem.arguments[2])
    return all(general(e).rule == "definition" for e in equations) and theorem.conclusion.args[0] is ZERO


def _spelling(term: Term) -> Term:
    """Two limits may differ only in the name of their index."""
    return neat(simplify(term) if term.op == "limit" else term)


def remainder(goal: Term, rows: Sequence[Row]) -> Term:
    """What the rows leave of the goal's slack before any equation is used."""
    products = ((c, mul(*(slack(fact.conclusion) for fact in facts))) for c, facts in rows)
    multiples = (inner(c, value) if c.sort is value.sort is VECTOR else c * value for c, value in products)
    return simplify(add(*([] if goal is FALSE else [slack(goal)]), *(-multiple for multiple in multiples)))
