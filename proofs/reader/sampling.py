"""An index that is drawn uniformly, and what that says about expectations."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations_with_replacement

from proofs.logic import build
from proofs.logic.claim import Formula
from proofs.logic.definedness import defined
from proofs.logic.draws import equally_likely, mean
from proofs.logic.normal import simplify
from proofs.logic.randomness import known_at
from proofs.logic.substitution import substitute
from proofs.logic.terms import BINDERS, BOOL, INT, VECTOR, Symbol, Term, subterms
from proofs.reader import families
from proofs.reader.binders import dotted
from proofs.reader.coordinates import sampled_products
from proofs.reader.declarations import key_of
from proofs.reader.names import read_name
from proofs.reader.parser import Parser
from proofs.reader.scope import Draw
from proofs.reader.values import variable

_HINT = r"Write i_k \in \{1, \dots, n\}, with k and n declared under integers."


def declare_draw(p: Parser) -> Draw:
    name = read_name(p)
    key, time = key_of(p, name)
    if key in p.scope.names or (name.sub and not time):
        raise p.error(f"{key} is declared twice, or its index is not declared", _HINT, 0)
    p.expect(r"\in", hint=_HINT)
    if p.accept("["):
        low, high = build.ONE, p.enclosed(lambda: p.read(INT), "]")
    else:
        p.expect(r"\{", hint=_HINT)
        low, high = p.enclosed(lambda: dotted(p, p.read(INT)), r"\}")
    if low.random or high.random or time in low.free | high.free:
        raise p.error("the range of a draw is fixed", _HINT, 0)
    role = "superscript" if key.mark == "^" else ""
    index = p.scope.names[key] = Symbol(key.name, INT, (INT,) if time else (), role, True, 1 if time else None)
    return Draw(index, low, high, p.source.text)


def laws(draw: Draw, formulas: Sequence[Term]) -> list[Formula]:
    """The definition of a uniform draw. Then what follows from it for the terms of these formulas."""
    k = variable("k", INT, draw.low, draw.high)
    j = variable("j", INT, draw.low, draw.high, k())
    drawn, time = (draw.symbol(k()), k()) if draw.symbol.domain else (draw.symbol(), None)
    parts = (build.le(draw.low, drawn), build.le(drawn, draw.high), equally_likely(draw.law, drawn, j))
    definition = build.conjunction(build.le(draw.low, draw.high), *(build.forall(k, f) if time else f for f in parts))
    means = _own_means(draw, tuple(formulas))
    return [
        Formula(definition, f"{draw.source}, uniformly"),
        *(Formula(m, f"a mean over {draw.source}") for m in means),
    ]


def further_means(draw: Draw, formulas: Sequence[Term]) -> list[Formula]:
    """The means of the members at each fixed point at which any function is taken, such as a minimiser.

    And those of the products that a step along a drawn axis brings.
    """
    parts = list(subterms(*formulas))
    bound = {t.symbol for t in parts if t.op in BINDERS}
    applied = (t.body for t in parts if t.op in ("symbol", "gradient") and t.args)
    points = [
        x for x in applied if x.op == "symbol" and x.sort is VECTOR and not (x.args or x.random or x.data in bound)
    ]
    known = set(_own_means(draw, tuple(formulas)))
    products = [build.expectation(term) for term in sampled_products(formulas, draw.symbol)]
    means = dict.fromkeys(_means(draw, [*formulas, *products], points)) if points or products else {}
    return [Formula(law, f"a mean over {draw.source}") for law in means if law not in known]


@lru_cache(maxsize=16)
def _own_means(draw: Draw, formulas: tuple[Term, ...]) -> tuple[Term, ...]:
    return tuple(dict.fromkeys(_means(draw, formulas)))


def _occurrences(formula: Term) -> Iterator[Term]:
    """The random terms that apply a symbol, and the bodies of expectations."""
    for term in subterms(formula):
        if term.random and (term.op == "expectation" or (term.op == "symbol" and term.sort is not BOOL)):
            yield term.body if term.op == "expectation" else term


def _means(draw: Draw, formulas: Sequence[Term], constants: Sequence[Term] = ()) -> Iterator[Term]:
    """E_k[h(i_k)] = (1/n) Σ h(i), for each h that is known at k: a term that occurs, or a product of two vectors."""
    found: dict[Term, dict[Term, None]] = {}  # by the term of the index that each depends on
    parts = list(subterms(*formulas))
    variables = {t.symbol for t in parts if t.op in BINDERS}
    for term in (t for formula in formulas if formula.random for t in _occurrences(formula)):
        draws = {t for t in subterms(term) if t.data == draw.symbol and t.free <= term.free}
        if len(draws) == 1 and term not in draws and defined(term) is build.TRUE:
            drawn, term = _at_any_time(draws.pop(), term)
            found.setdefault(drawn, {})[term] = None
    members = [t for t in parts if t.op == "symbol" and t.symbol.domain == families.DOMAIN]
    for drawn, terms in found.items():
        # A sum may be over the members at a point, such as a minimiser, at which none is sampled.
        points = [t.args[1] for t in members if t.args[1].free & variables <= drawn.free] + [*constants]
        heads = dict.fromkeys(t.symbol for t in members if t.symbol.role != "subgradient")
        terms |= {head(drawn, p): None for head in heads for p in points if defined(p) is build.TRUE}
        time = drawn.args[0] if drawn.args else None
        settled = [t for t in terms if not (time and time.random) and known_at(mean(draw.law, t, drawn), time)]
        vectors = [t for t in settled if t.op == "symbol" and t.sort is VECTOR]
        for term in (*settled, *(build.inner(u, v) for u, v in combinations_with_replacement(vectors, 2))):
            law = build.eq(build.expectation(term, time), mean(draw.law, term, drawn))
            for symbol in sorted((law.free & variables) - draw.low.free - draw.high.free, key=repr):
                law = build.forall(symbol, law)
            yield law


def _at_any_time(drawn: Term, term: Term) -> tuple[Term, Term]:
    """What stands at time k + 1 is stated of time k."""
    counters = [s for s in drawn.free if s.sort is INT and not s.domain and not s.random]
    shift = simplify(drawn.args[0] - counters[0]()) if len(counters) == 1 else build.ZERO
    if shift.op != "number" or shift is build.ZERO:
        return drawn, term
    drawn, term = (simplify(substitute(t, {counters[0]: counters[0]() - shift})) for t in (drawn, term))
    return drawn, term
