"""Notation that binds a variable: quantifiers, sums, running extrema, suprema and limits."""

from proofs.logic import build
from proofs.logic.build import TRUE
from proofs.logic.convergence import all_of
from proofs.logic.normal import simplify
from proofs.logic.substitution import substitute
from proofs.logic.terms import BOOL, INT, RANGED, REAL, SCALARS, VECTOR, Sort, Symbol, Term, lift, subterms
from proofs.reader import limits, reach
from proofs.reader.layout import SURELY
from proofs.reader.names import Name, bind_name, plain_symbol, read_name
from proofs.reader.parser import Parser, Span
from proofs.reader.relations import relate
from proofs.reader.scope import Key
from proofs.reader.spellings import RELATIONS
from proofs.reader.tokens import is_name
from proofs.reader.values import Infinity, Value, as_quantity, as_sort, symbols_of

Ranges = list[tuple[Symbol, Term]]  # each variable, outermost first, with the condition on it

_RANGE_HINT = r"Write a range as _{j=0}^{k}, _{0 \le j \le k} or _{j = 0, \dots, k}."
_HEADER_HINT = r"Write \forall x, y: or \forall k \ge 1: or \forall 0 \le j \le k: before the formula."


def quantified(p: Parser, op: str) -> Term:
    with p.local():
        start, ranges = p.position, header(p)
        if p.peek() not in (r"\forall", r"\exists"):
            p.expect(":", hint=_HEADER_HINT)
        body = p.read(BOOL, p.formula)
        idle = [v.name for v, within in ranges[1:] if within is not TRUE and v not in body.free]
        if idle and p.colon_is_guessed and idle[-1] == ranges[-1][0].name:
            raise p.error(f"it is not clear whether {idle[-1]} is bound", _HEADER_HINT, start)
        reals = [variable.name for variable, _ in ranges if variable.sort is not INT]
        if op == "exists" and reals and p.tokens[p.position - 1].text == SURELY and body.random:
            hint = r"If it may, leave out a.s. If not, write \exists C: \operatorname{surely}(…)."
            raise p.error(f"it is not clear whether {reals[0]} may depend on the sample path", hint, start)
        return p.apply(start, quantify, op, ranges, body)


def quantify(op: str, ranges: Ranges, body: Term) -> Term:
    for symbol, within in reversed(ranges):
        if within is not TRUE:
            body = build.implies(within, body) if op in ("forall", "eventually") else build.conjunction(within, body)
        body = build.bind(op, symbol, body)
    return body


def header(p: Parser) -> Ranges:
    """The variables of a quantifier. In `i, j \\ge 0` the condition is on both."""
    ranges: Ranges = []
    waiting: list[Name] = []
    while True:
        name = _name_before(p, ",", ":", "", r"\forall", r"\exists", r"\in", "=")
        if name and p.peek() not in (r"\in", "="):
            waiting.append(name)
        else:
            ranges = _extended(p, ranges, waiting, name)
            waiting = []
        if not p.accept(",") and not _conjoins(p, ranges):
            return ranges + [(_unranged(p, name), TRUE) for name in waiting]
        if p.peek() in (r"\forall", r"\exists"):
            return ranges + [(_unranged(p, name), TRUE) for name in waiting]


def _conjoins(p: Parser, ranges: Ranges) -> bool:
    """Take the ∧ before a further condition on the last variable."""
    is_own = bool(ranges) and p.peek(1) == ranges[-1][0].name and p.peek(2) in RELATIONS
    return is_own and bool(p.accept(r"\land"))


def _unranged(p: Parser, name: Name) -> Symbol:
    variable = bind_name(p, name)
    if variable.sort is INT:
        p.notes.unranged.setdefault(variable, p.tokens[name.position].at)
    return variable


def _extended(p: Parser, ranges: Ranges, waiting: list[Name], name: Name | None) -> Ranges:
    """The ranges with one more part of the header. If that part starts with `name` and ∈ or =, `name` is read."""
    if name and p.peek() == r"\in" and (sort := _space(p)):
        return ranges + [(bind_name(p, n, sort), TRUE) for n in (*waiting, name)]
    if name and p.peek() == "=" and r"\dots" in p.texts(Span(p.position, p.end))[:12]:
        p.take()
        low, high = _counted(p, p.read(INT))
        variables = [bind_name(p, n, INT) for n in (*waiting, name)]
        return ranges + [(v, _between(low, v(), high)) for v in variables]
    p.position = name.position if name else p.position
    _admit_real(p)
    return _constrained(p, ranges, waiting)


def _between(low: Term, value: Term, high: Term | Infinity) -> Term:
    return build.le(low, value) if isinstance(high, Infinity) else all_of(build.le(low, value), build.le(value, high))


def _admit_real(p: Parser) -> None:
    """An undeclared t in `t \\in [a, b]` or `0 \\le t \\le 1` is a real."""
    first = list(map(p.peek, range(6)))
    in_interval = first[1] == r"\in" and first[2] in ("[", "(") and p.peek(4) != "]"
    in_unit = first[0] == "0" and {first[1], first[3]} <= {r"\le", "<"} and first[4:] in (["1", ""], ["1", ":"])
    letter = first[0] if in_interval else first[2] if in_unit else ""
    if not is_name(letter) or Key(letter) in p.scope.names:
        return
    rest = p.words[p.position :]
    is_index = any(a in "_^" and letter in (b, c) for a, b, c in zip(rest, rest[1:], rest[2:], strict=False) if a)
    if not is_index:
        p.scope = p.scope.with_symbol(Symbol(letter, REAL))


def _name_before(p: Parser, *followers: str) -> Name | None:
    start = p.position
    if is_name(p.peek()):
        name = read_name(p)
        if p.peek() in followers:
            return name
    p.position = start
    return None


def _space(p: Parser) -> Sort | None:
    """Take `\\in \\mathbb{R}`, `\\in \\mathbb{Z}` or `\\in \\mathbb{R}^d`, which give a variable its sort."""
    space, script = p.peek(1), p.peek(2)
    if space == r"\mathbb{R}" and script == "^" and is_name(p.peek(3)):
        check_dimension(p, p.peek(3), p.position + 3)
        p.position += 4
        return VECTOR
    if space in (r"\mathbb{R}", r"\mathbb{Z}") and script not in ("^", "_"):
        p.position += 2
        return REAL if space == r"\mathbb{R}" else INT
    return None


def check_dimension(p: Parser, letter: str, position: int) -> None:
    """The d of ℝᵈ is only a way to say "a vector", so it may not be an integer of which the claim speaks."""
    entry = p.scope.names.get(Key(letter))
    if isinstance(entry, Symbol) and entry.sort is INT and entry.role != "dimension":
        hint = f"If {letter} is the dimension, write dimension = '{letter}'. If not, use an undeclared letter here."
        raise p.error(f"{letter} is a declared integer, and not the dimension", hint, position)


def _constrained(p: Parser, ranges: Ranges, waiting: list[Name]) -> Ranges:
    """A relation binds its left side, and a chain what stands between its ends. No variable is bound twice."""
    start = p.position
    sides: list[Value] = []
    names: list[Name | None] = []
    conditions: list[Term] = []
    signs: list[str] = []
    while not sides or p.peek() in RELATIONS:
        at = p.position
        signs += [p.take()] if sides else []
        side, name = p.position, _name_before(p, *RELATIONS, ",", ":", "", r"\land", r"\forall", r"\exists")
        names.append(name if name and plain_symbol(p, name) else None)
        p.position = side
        sides.append(p.sum())
        if len(sides) > 1:
            if signs[-1] == r"\to":
                raise p.error("a limit is not a range", _HEADER_HINT, at)
            conditions.append(p.apply(at, relate, signs[-1], *sides[-2:]))
    # "0 < a" binds a. But the R of "|x| < R" is not meant, and "0 < a, b < 1" bounds both on both sides.
    mirrored = isinstance(sides[0], Term) and not sides[0].free and p.peek() != ","
    chosen = names[1:-1] or [names[-1] if mirrored else names[0]]
    descending = len(names) > 2 and signs[0] in (r"\ge", ">") and names[0] and plain_symbol(p, names[0]) not in p.bound
    within = all_of(*conditions)
    own = [v for v, _ in ranges] + [plain_symbol(p, name) for name in waiting]
    is_new = [name is not None and plain_symbol(p, name) not in own for name in chosen]
    is_range = None not in chosen or not p.colon_is_guessed
    if conditions and is_range and not any(is_new) and not within.free.isdisjoint(own):  # a further condition
        *outer, (last, known) = ranges + [(bind_name(p, name), TRUE) for name in waiting]
        return [*outer, (last, all_of(known, within))]
    if not conditions or not all(is_new) or descending or (waiting and len(names) > 2):
        raise p.error("it is not clear which symbol this binds", _HEADER_HINT, start)
    earlier = [bind_name(p, name) for name in waiting]
    *others, last = [bind_name(p, name) for name in chosen if name]
    shared = [(v, _shared(p, v, last, within, start)) for v in earlier]
    return [*ranges, *shared, *((v, TRUE) for v in others), (last, within)]


def _shared(p: Parser, earlier: Symbol, last: Symbol, within: Term, position: int) -> Term:
    if earlier in within.free or (earlier.sort in SCALARS) != (last.sort in SCALARS):
        return TRUE
    if earlier.sort is not last.sort:
        problem = f"it is not clear whether this holds for {earlier.name} too"
        raise p.error(problem, "Give each variable its own quantifier.", position)
    return substitute(within, {last: earlier()})


def ranged(p: Parser, op: str, start: int) -> Value:
    """A sum, a product, or a running minimum or maximum, after its sign."""
    scripts: dict[str, Span] = {}
    while p.peek() in ("_", "^") and p.peek() not in scripts:
        mark = p.take()
        scripts[mark] = p.argument()
    if "_" not in scripts:
        raise p.error("the range is missing", _RANGE_HINT, start)
    if (
        p.peek() in ("+", "-")
        and p.peek(1).isdigit()
        and p.tokens[p.position].joined
        and p.tokens[p.position - 1].text != "}"
    ):
        raise p.error("this may belong to the range", r"Put a long script in braces, as in \sum_{k=0}^{N-1}.")
    outer = p.within(scripts["_"], lambda: _outer_indices(p))
    scripts["_"] = scripts["_"]._replace(start=scripts["_"].start + 2 * len(outer))
    name, low, high = p.within(scripts["_"], lambda: _range(p, "^" in scripts))
    if high is None:
        high = p.within(scripts["^"], lambda: _end(p))
    elif "^" in scripts:
        raise p.error("the range has two upper ends", _RANGE_HINT, scripts["^"].start)
    counts = op in ("sum", "product") or plain_symbol(p, name) or "^" in scripts or r"\dots" in p.texts(scripts["_"])
    with p.local():
        *others, index = [bind_name(p, each, INT) for each in (*outer, name)]
        rule = reach.multiplicand if op == "product" else reach.summand
        body = p.apply(p.position, as_quantity, rule(p, index, symbols_of(low) | symbols_of(high)))
    if op not in ("sum", "product"):
        body = p.apply(start, as_sort, body, REAL)
    if op == "sum":
        reach.refuse_loose_optimum(p, body, start)
    if not counts and not _is_index(index, body):
        hint = f"Declare {index.name} under integers or under reals."
        raise p.error(f"it is not clear whether {index.name} is an integer", hint, name.position)
    if others and (
        not isinstance(high, Term) or p.peek() in ("+", "-") or not (low.free | high.free).isdisjoint(others)
    ):
        raise p.error("it is not clear how far these indices reach", "Write one sum for each index.", start)
    if isinstance(high, Term):
        for each in (index, *reversed(others)):
            body = p.apply(start, build.ranged, op, each, low, high, body)
        return body
    if op not in ("sum", "product"):
        raise p.error("an infinite range need not have a least or greatest term", r"Write \inf or \sup.", start)
    return p.apply(start, limits.series, op, index, low, body)


def _outer_indices(p: Parser) -> list[Name]:
    """The i of `i, j = 1`."""
    names = []
    while is_name(p.peek()) and p.peek(1) == "," and is_name(p.peek(2)):
        names.append(read_name(p))
        p.take()
    p.position = p.end
    return names


def _is_index(variable: Symbol, body: Term) -> bool:
    """Whether it stands where only an integer can."""
    for term in subterms(body):
        sorts = term.symbol.domain if term.op == "symbol" else (INT, INT) if term.op in RANGED else ()
        if any(sort is INT and variable in a.free for sort, a in zip(sorts, term.args, strict=False)):
            return True
    return variable not in body.free


def _end(p: Parser) -> Term | Infinity:
    start, value = p.position, p.sum()
    if isinstance(value, Infinity) and value.sign > 0:
        return value
    p.position = start
    return p.read(INT)


def _range(p: Parser, topped: bool) -> tuple[Name, Term, Term | Infinity | None]:
    if name := _name_before(p, "=", r"\in", r"\ge", ">"):
        sign = p.take()
        if sign == r"\in" and p.accept("["):
            ends = [p.apply(name.position, as_sort, end, INT) for end in p.listed("]")]
            if len(ends) > 2:
                raise p.error("a range has two ends", _RANGE_HINT, name.position)
            return name, ends[0] if ends[1:] else build.ONE, ends[-1]
        if sign == r"\in":
            p.expect(r"\{", hint=_RANGE_HINT)
            return name, *p.enclosed(lambda: dotted(p, p.read(INT)), r"\}")
        low = p.read(INT)
        if sign == "=":
            return (name, low, None) if topped else (name, *_counted(p, low))
        return name, low if sign == r"\ge" else _shifted(low, 1), None if topped else Infinity(1)
    start = p.position
    if sum(text in (r"\le", "<") for text in p.texts(Span(start, p.end))) < 2:
        raise p.error("the range needs both its ends", _RANGE_HINT)
    low = p.read(INT)
    low = low if p.expect(r"\le", "<", hint=_RANGE_HINT) == r"\le" else _shifted(low, 1)
    name = read_name(p)
    closed, high = p.expect(r"\le", "<", hint=_RANGE_HINT) == r"\le", _end(p)
    return name, low, high if closed or isinstance(high, Infinity) else _shifted(high, -1)


def _shifted(end: Term, step: int) -> Term:
    return lift(end.value + step) if end.op == "number" else end + step


def dotted(p: Parser, low: Term) -> tuple[Term, Term]:
    """The rest of `0, \\dots, k` or `0, 1, \\dots, k`."""
    _skip_dots(p, low)
    return low, p.read(INT)


def _counted(p: Parser, low: Term) -> tuple[Term, Term | Infinity]:
    """The same, or the endless `0, 1, \\dots`."""
    _skip_dots(p, low)
    return low, _end(p) if p.at_factor() else Infinity(1)


def _skip_dots(p: Parser, low: Term) -> None:
    p.expect(",", hint=_RANGE_HINT)
    while p.peek() != r"\dots":
        start, low = p.position, _shifted(low, 1)
        if simplify(p.read(INT) - low) is not build.ZERO:
            raise p.error("a range goes up in steps of 1", _RANGE_HINT, start)
        if p.peek() != r"\dots":
            p.expect(",", hint=_RANGE_HINT)
    p.take()
    p.accept(",")


def supremum(p: Parser, upper: bool, start: int) -> Value:
    p.expect("_", hint=r"Write \sup_{k \ge 0} or \inf_x.")
    with p.local():
        ranges = p.within(p.argument(), lambda: header(p))
        if len(ranges) != 1:
            raise p.error("a supremum or infimum binds one variable", r"Write \sup_{k \ge 0} or \inf_x.", start)
        body = p.read(REAL, lambda: reach.summand(p, ranges[0][0]))
        return p.apply(start, limits.supremum, upper, *ranges[0], body)


def tending(p: Parser) -> Symbol:
    """`k \\to \\infty`, or `\\mathbb{Z} \\ni k \\to \\infty` for a k that is not declared."""
    sort = {r"\mathbb{Z}": INT, r"\mathbb{R}": REAL}.get(p.peek())
    if sort:
        p.take()
        p.expect(r"\ni")
    start, index = p.position, bind_name(p, read_name(p), sort)
    hint = r"Limits are taken as an integer or a real grows: k \to \infty."
    if index.sort not in SCALARS:
        raise p.error(f"{index.name} is not a number", hint, start)
    p.expect(r"\to", hint=hint)
    p.accept("+")
    p.expect(r"\infty", hint=hint)
    return index


def limit(p: Parser, command: str, start: int) -> Value:
    if command == r"\lim":
        command += p.accept(r"\sup", r"\inf")[1:]
    p.expect("_", hint=rf"Write {command}_{{k \to \infty}}.")
    with p.local():
        span = p.argument()
        index = p.within(span, lambda: tending(p) if span.end > span.start + 1 else bind_name(p, read_name(p), INT))
        at, body = p.position, reach.summand(p, index)
        if command == r"\lim":
            return p.apply(start, limits.limit, index, p.apply(at, as_quantity, body))
        return p.apply(start, limits.outer_limit, command == r"\limsup", index, p.apply(at, as_sort, body, REAL))
