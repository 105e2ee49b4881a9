"""Everything between a pair of brackets: groups, norms, inner products, rounding, intervals and explicit vectors."""

import re
from collections.abc import Callable

from proofs.logic import build
from proofs.logic.convergence import all_of
from proofs.logic.coordinates import absolute_norm, coordinate, unit
from proofs.logic.terms import INT, REAL, VECTOR, Term, make
from proofs.reader import dynamics
from proofs.reader.binders import check_dimension, dotted
from proofs.reader.limits import operator_norm
from proofs.reader.names import Name, read_scripts, script
from proofs.reader.parser import Parser
from proofs.reader.relations import relate
from proofs.reader.values import (
    Barred,
    Region,
    Value,
    as_matrix,
    as_sort,
    is_matrix,
    is_scalar,
    is_vector,
    variable,
)

# Between vectors such as l and u, or x_min and x_max, square brackets may mean a box. Between points they do not.
_POINT = r"(?:[wxyz]|\\mathbf\{[wxyz]\})(?:'|[_^](?:[\d*ijknt]|\{\(?[\dijknt](?:[-+]\d)?\)?\}))*"
_SEGMENT = re.compile(rf"\[{_POINT},{_POINT}\]")


def _round(p: Parser, start: int) -> Value:
    square = p.tokens[start].text == "["
    values = p.listed("]", ")") if square else p.listed(")", "]")
    closed = p.tokens[p.position - 1].text == "]"
    if len(values) == 1 and square and closed and p.tokens[start - 1].text == r"\in" and is_scalar(values[0]):
        last = p.apply(start, as_sort, values[0], INT)
        return Region(INT, lambda k: build.conjunction(build.le(1, k), build.le(k, last)))
    if len(values) == 1 and square == closed:
        return _part(p, values[0], start)
    if p.scope.explicit and not (square or closed or p.tokens[start - 1].text in (r"\in", r"\notin")):
        sort = VECTOR if any(map(is_vector, values)) else REAL
        entries = [p.apply(start, as_sort, value, sort) for value in values]
        return make("matrix" if sort is VECTOR else "vector", *entries)
    if len(values) != 2:
        raise p.error("these brackets hold neither one term nor an interval", "Check that the brackets match.", start)
    low, high = values
    if is_vector(low) and is_vector(high) and _SEGMENT.fullmatch("".join(p.words[start : p.position])):
        return _segment(as_sort(low, VECTOR), as_sort(high, VECTOR))
    signs = r"\le" if square else "<", r"\le" if closed else "<"
    return Region(REAL, lambda x: all_of(relate(signs[0], low, x), relate(signs[1], x, high)))


def _segment(x: Term, y: Term) -> Region:
    def contains(z: Term) -> Term:
        t = variable("t", REAL, x, y, z)
        return build.exists(t, build.eq(z, x + t() * (y - x)), all_of(build.le(0, t()), build.le(t(), 1)))

    return Region(VECTOR, contains)


def _part(p: Parser, value: Value, start: int) -> Value:
    """A positive or negative part, or a coordinate, if a subscript follows."""
    if not p.accept("_"):
        return value
    span = p.argument()
    if p.scope.explicit and is_vector(value):
        index = p.term_in(span, INT)
        if index.op == "number" and index.value >= 1:
            return make("coordinate", as_sort(value, VECTOR), make("number", data=index.value - 1))
    if is_vector(value) and not p.scope.explicit and p.texts(span) != ["+"]:
        return coordinate(as_sort(value, VECTOR), unit(p.term_in(span, INT), p.scope.dimension))
    if p.texts(span) != ["+"]:
        raise p.error("only a sequence or a vector takes an index", "The positive part is (x)_+.", span.start)
    return build.maximum(p.apply(start, as_sort, value, REAL), 0)


def _braces(p: Parser, start: int) -> Value:
    """The set {x : P}; a finite set after \\in; and anywhere else, a bracket."""
    if dynamics.at_set_builder(p):
        return dynamics.set_builder(p)
    if p.tokens[start - 1].text not in (r"\in", r"\notin"):
        return p.enclosed(p.formula, r"\}")
    if r"\dots" in _until_closed(p):
        low, high = p.enclosed(lambda: dotted(p, p.read(INT)), r"\}")
        return Region(INT, lambda k: build.conjunction(build.le(low, k), build.le(k, high)))
    members = p.listed(r"\}")
    sort = VECTOR if any(map(is_vector, members)) else REAL
    return Region(sort, lambda x: build.disjunction(*(relate("=", x, member) for member in members)))


def _until_closed(p: Parser) -> list[str]:
    texts = [token.text for token in p.tokens[p.position : p.end]]
    return texts[: texts.index(r"\}")] if r"\}" in texts else texts


def _bars(p: Parser, start: int) -> Value:
    def inside() -> Value:
        value = p.sum()
        if p.peek() in ("]", ")"):
            raise p.error("this bar is never closed", r"To condition on the past, write \mathbb{E}_k[…].", start)
        return value

    value = p.enclosed(inside, *(("|", r"\rvert") if p.tokens[start].text == "|" else (r"\rvert", "|")))
    if isinstance(value, Barred):
        return _norm_of(p, value.vector, start)
    if isinstance(value, Term) and is_vector(value):
        return Barred(value)
    return build.absolute(p.apply(start + 1, as_sort, value, REAL))


def _norm(p: Parser, start: int) -> Value:
    closers = (r"\|", r"\rVert") if p.tokens[start].text == r"\|" else (r"\rVert", r"\|")
    return _norm_of(p, p.enclosed(p.sum, *closers), start)


def _norm_of(p: Parser, value: Value, start: int) -> Value:
    scripts = read_scripts(p, Name(start, ""))
    if scripts.primes:
        raise p.error("a norm has no derivative", "Remove the prime.", start)
    kind = script(p, scripts.sub) if scripts.sub else "2"
    result: Value
    if is_matrix(value) and kind in ("2", "op"):
        result = operator_norm(as_matrix(value))
    elif p.scope.explicit and is_scalar(value):
        result = build.absolute(as_sort(value, REAL))
    elif kind in ("1", r"\infty") and not p.scope.explicit:
        vector = p.apply(start + 1, as_sort, value, VECTOR)
        result = absolute_norm("sum" if kind == "1" else "greatest", vector, p.scope.dimension)
    elif scripts.sub and kind != "2":
        weight = p.within(scripts.sub, p.sum) if kind not in ("1", "*", r"\infty") else None
        if weight is None or not is_matrix(weight):
            hint = r"The norms are \|v\|, which is Euclidean, \|v\|_1, \|v\|_\infty, and \|v\|_H for a matrix H."
            raise p.error("unknown norm", hint, scripts.sub.start)
        vector = p.apply(start + 1, as_sort, value, VECTOR)
        result = build.sqrt(build.inner(vector, as_matrix(weight)(vector)))
    else:
        result = build.norm(p.apply(start + 1, as_sort, value, VECTOR))
    return p.raised(result, scripts.sup) if scripts.sup else result


def _inner(p: Parser, start: int) -> Term:
    def pair() -> Term:
        left = p.read(VECTOR)
        p.expect(",", ";", r"\mid", hint=r"Write \langle u, v \rangle.")
        return build.inner(left, p.read(VECTOR))

    return p.enclosed(pair, r"\rangle")


def _space(p: Parser, start: int) -> Region:
    """The reals, the integers or the vectors, perhaps with a sign. Whether N or R_+ has 0 varies between authors."""
    scripts = read_scripts(p, Name(start, p.tokens[start].text))
    sub, sup = (script(p, span) if span else "" for span in (scripts.sub, scripts.sup))
    sort = REAL if scripts.base == r"\mathbb{R}" else INT
    if scripts.base == r"\mathbb{N}":
        sub = {"0": r"\ge0"}.get(sub, sub or "?")
    if sup.isalpha() and sort is REAL and not sub:
        check_dimension(p, sup, start)
        return Region(VECTOR, lambda x: build.TRUE)
    if sup.isdigit() and sort is REAL:
        raise p.error(
            "a claim holds in every dimension", f"Write dimension = 'd', and put d = {sup} in `given`.", start
        )
    if sort is REAL and sup and sup not in ("+", "*", "++"):
        raise p.error("this set is not read", r"The space is \mathbb{R}^d. State a sign by coordinates.", start)
    if not (sup or scripts.primes) and (bound := re.fullmatch(r"(\\ge|>)(\d+)", sub)):
        return Region(sort, lambda x: (build.lt if bound[1] == ">" else build.le)(int(bound[2]), x))
    if sup or scripts.primes or (sub and sub != "++"):
        raise p.error("authors differ on whether this set has 0", r"Write k \ge 0 or k > 0.", start)
    return Region(sort, lambda x: build.lt(0, x) if sub else build.TRUE)


BRACKETS: dict[str, Callable[[Parser, int], Value]] = {
    "(": _round,
    "[": _round,
    r"\{": _braces,
    "|": _bars,
    r"\lvert": _bars,
    r"\|": _norm,
    r"\lVert": _norm,
    r"\langle": _inner,
    r"\lfloor": lambda p, start: build.floor(p.enclosed(lambda: p.read(REAL), r"\rfloor")),
    r"\lceil": lambda p, start: -build.floor(-p.enclosed(lambda: p.read(REAL), r"\rceil")),
    r"\mathbb{R}": _space,
    r"\mathbb{Z}": _space,
    r"\mathbb{N}": _space,
}
