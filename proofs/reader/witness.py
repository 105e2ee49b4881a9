"""A suggested counterexample: a closed form for each of some symbols, or single terms of a sequence.

Single terms make a value that leaves the others as they are: x₀ = 3 is k ↦ {3 if k = 0; xₖ otherwise}.
"""

from dataclasses import replace

from proofs.logic import build
from proofs.logic.normal import simplify
from proofs.logic.substitution import Lambda, check_value, substitute
from proofs.logic.terms import BOOL, INT, LINEAR, MATRIX, REAL, VECTOR, Symbol, Term, make, subterms
from proofs.reader.declarations import indices_of
from proofs.reader.errors import ReadError
from proofs.reader.grammar import Grammar, parse
from proofs.reader.names import Name, read_name, spelled
from proofs.reader.scope import Key, Scope, Source
from proofs.reader.size import checked
from proofs.reader.values import as_sort, is_scalar

_INDEX = Symbol("k", INT)
_HINT = r"Write a_k = 1/k, f(x) = \|x\|^2/2, \mu = 0 or x = (1, 0). A sequence may have single terms: x_0 = 3."


def read_witness(sources: list[Source], scope: Scope) -> tuple[tuple[Symbol, Lambda], ...]:
    values: dict[Symbol, Lambda] = {}
    dimensions: set[int] = set()

    def equations(p: Grammar) -> None:
        while p.peek():
            start = p.position
            symbol, value = _equation(p, values, dimensions)
            dimensions.update(len(t.args) for t in subterms(value.body) if t.op in ("vector", "matrix", "linear"))
            if len(dimensions) > 1:
                raise p.error("the witness mixes dimensions", "Give every vector as many entries.", start)
            if (merged := _merged(symbol, values.get(symbol, value), value)) is None:
                raise p.error(f"{symbol.name} has two values", "Remove one.", start)
            values[symbol] = merged
            if not p.accept(",", ";", r"\land"):
                return

    for source in sources:
        parse(source, replace(scope, explicit=True), equations)
    return tuple(values.items())


def single_terms(symbol: Symbol, value: Lambda) -> dict[Term, Term]:
    """Those that a value gives, if it gives nothing else."""
    terms, rest = {}, value.body
    while symbol in rest.free and rest.op == "if":
        test, term, rest = rest.args
        terms[symbol(test.args[1])] = term
    return terms


def _of_terms(symbol: Symbol, terms: dict[Term, Term]) -> Lambda:
    body = symbol(_INDEX())
    for term, value in reversed(terms.items()):
        body = build.if_else(build.eq(_INDEX(), term.body), value, body)
    return Lambda((_INDEX,), body)


def _merged(symbol: Symbol, old: Lambda, new: Lambda) -> Lambda | None:
    """None if the two values disagree."""
    before, added = single_terms(symbol, old), single_terms(symbol, new)
    if before and added and before | added == added | before:
        return _of_terms(symbol, before | added)
    return new if new == old else None


def _single_term(p: Grammar, name: Name) -> Term | None:
    """The term that a name such as x_0 or x^{(1)} stands for."""
    for mark, span, stem in (("_", name.sub, name.without(sub=True)), ("^", name.sup, name.without(sup=True))):
        sequence = p.scope.names.get(Key(spelled(p, stem), mark))
        if span and isinstance(sequence, Symbol) and sequence.domain == (INT,):
            index = simplify(p.term_in(span, INT))
            return sequence(index) if index.op == "number" else None
    return None


def _equation(p: Grammar, known: dict[Symbol, Lambda], dimensions: set[int]) -> tuple[Symbol, Lambda]:
    name = read_name(p)
    key, indices = indices_of(p, name)
    term = None if key in p.scope.names else _single_term(p, name)
    symbol = term.symbol if term else p.scope.names.get(key)
    if not isinstance(symbol, Symbol) or symbol.sort is BOOL:
        raise p.error(f"{spelled(p, name)} is not a declared constant, sequence or function", _HINT, name.position)
    parameters: tuple[Symbol, ...] = indices
    if symbol.domain == (VECTOR,):
        p.expect("(", hint=_HINT)
        parameters = (Symbol(spelled(p, p.enclosed(lambda: read_name(p), ")")), VECTOR),)
    p.expect("=", hint=_HINT)
    start = p.position
    body = _function_body(p, symbol, parameters[-1], dimensions) if symbol.domain == (VECTOR,) else _value(p, symbol)
    earlier = {s: v for s, v in known.items() if s not in parameters and s not in v.free}
    value = Lambda(parameters, p.apply(start, lambda: checked(substitute(body, earlier))))
    if value.free:
        problem = f"this is not in closed form: it mentions {min(s.name for s in value.free)}"
        raise p.error(problem, "Give that symbol its value first.", start)
    value = p.apply(start, _of_terms, symbol, {term: value.body}) if term else value
    p.apply(start, check_value, symbol, value)
    return symbol, value


def _value(p: Grammar, symbol: Symbol) -> Term:
    start, value = p.position, p.sum()
    if symbol.sort in (MATRIX, LINEAR) and is_scalar(value):
        value = make("matrix", make("vector", as_sort(value, REAL)))
    if symbol.sort is LINEAR and isinstance(value, Term) and value.op == "matrix":
        return make("linear", *value.args)
    if symbol.sort is VECTOR and is_scalar(value) and value is not build.ZERO:
        return make("vector", as_sort(value, REAL))
    return p.apply(start, as_sort, value, symbol.sort)


def _function_body(p: Grammar, function: Symbol, point: Symbol, dimensions: set[int]) -> Term:
    """The body in a vector or, failing that, in the real that is its only coordinate."""
    state = p.position, p.end, p.bar, p.depth, p.bound
    outer, real = p.scope, replace(point, sort=REAL)
    scope = replace(outer, names={k: entry for k, entry in outer.names.items() if k.name != point.name})
    try:
        p.scope = scope.with_symbol(point)
        body = _value(p, function)
    except ReadError:
        p.position, p.end, p.bar, p.depth, p.bound = state
        p.scope = scope.with_symbol(real)
        body = substitute(_value(p, function), {real: make("coordinate", point(), build.ZERO)})
        dimensions.add(1)
    p.scope = outer
    return body
