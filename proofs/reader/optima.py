"""Least and greatest values over a space or a set, and the points that attain them."""

from proofs.logic import build
from proofs.logic.convergence import apart
from proofs.logic.substitution import substitute
from proofs.logic.terms import INT, REAL, VECTOR, Symbol, Term
from proofs.reader import binders, limits, reach
from proofs.reader.errors import ReadError
from proofs.reader.names import lookup, uncaptured
from proofs.reader.parser import Parser
from proofs.reader.tokens import is_name
from proofs.reader.values import Extended, Region, Value, as_sort, variable

_HINT = r"Write \arg\min_x f(x), \min_{x \in C} f(x) or \arg\min f."


def is_continuous(p: Parser) -> bool:
    """Whether the subscript that follows ranges over reals or vectors, and not over integers."""
    twin = p.ahead()
    twin.expect("_")
    span = twin.argument()
    texts = p.texts(span)
    if twin.peek() == "^" or r"\dots" in texts or "=" in texts:
        return False
    try:
        variable = twin.within(span, lambda: binders.header(twin))[0][0]
    except ReadError:  # integers do not range over a named set, so the error to show is the header's
        return len(texts) == 3 and texts[1] == r"\in" and is_name(texts[2]) and not texts[2].startswith(r"\mathbb")
    return variable.sort is not INT


def _objective(p: Parser, start: int, whole_sum: bool) -> tuple[Symbol, Term, Term]:
    """The variable, its range and the term."""
    if not p.accept("_"):
        function = lookup(p).entry
        if function.domain != (VECTOR,):
            raise p.error("expected a function of a vector, or a subscript", _HINT, start)
        x = Symbol("#point", VECTOR)
        value = as_sort(uncaptured(p, start, function, [x()])(x()), REAL)
        point = variable("z", VECTOR, value)
        return point, build.TRUE, substitute(value, {x: point()})
    with p.local():
        ranges = p.within(p.argument(), lambda: binders.header(p))
        if len(ranges) != 1:
            raise p.error("an optimum is over one variable", _HINT, start)
        body = p.read(REAL, p.sum if whole_sum else lambda: reach.summand(p, ranges[0][0]))
    p.apply(start, limits.refuse_limits, body)
    return *ranges[0], body


def optimum(p: Parser, greatest: bool, start: int) -> Extended:
    """At most c, and at least c. With both, c is attained."""
    x, within, body = _objective(p, start, whole_sum=False)

    def compare(c: Term, everywhere: bool) -> Term:
        point, both = apart(x, build.conjunction(within, build.le(body, body)), c)
        range_, value = both.args[0], both.args[1].args[0]
        relation = build.le(value, c) if greatest == everywhere else build.le(c, value)
        return (build.forall if everywhere else build.exists)(point, relation, range_)

    mentions = build.forall(x, build.le(body, 0), within)
    return Extended(lambda c: compare(c, greatest), lambda c: compare(c, not greatest), mentions)


def supremum(p: Parser, upper: bool, start: int) -> Value:
    """With a subscript, or of a function alone, as in `\\inf f`."""
    if not is_name(p.peek()):
        return binders.supremum(p, upper, start)
    return p.apply(start, limits.supremum, upper, *_objective(p, start, whole_sum=False))


def optimisers(p: Parser, start: int) -> Region:
    """The set of the optimal points. `y = \\arg\\min …` says that y is its one member."""
    word = p.tokens[start].text
    greatest = (p.expect(r"\min", r"\max", hint=_HINT) if word == r"\arg" else word).endswith("max")
    x, within, body = _objective(p, start, whole_sum=True)  # no real can be added to a set
    cost = -body if greatest else body

    def at(term: Term, point: Term) -> Term:
        return substitute(term, {x: point})

    def contains(y: Term) -> Term:
        z = variable(x.name, x.sort, y, build.forall(x, build.le(cost, 0), within))
        best = build.forall(z, build.le(at(cost, y), at(cost, z())), at(within, z()))
        return best if within is build.TRUE else build.conjunction(at(within, y), best)

    def only(y: Term) -> Term:
        z = variable(x.name, x.sort, y, build.forall(x, build.le(cost, 0), within))
        return build.forall(z, build.implies(build.le(at(cost, z()), at(cost, y)), build.eq(z(), y)), at(within, z()))

    return Region(x.sort, contains, only)
