"""Names with their scripts. Declarations decide whether a script is part of the name, an index or an exponent."""

from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import NamedTuple, TypeAlias

from proofs.logic.build import gradient, guarded, le
from proofs.logic.calculus import derivative
from proofs.logic.companions import companion
from proofs.logic.randomness import known_at
from proofs.logic.substitution import substitute
from proofs.logic.terms import (
    BOOL,
    INT,
    LINEAR,
    MATRIX,
    REAL,
    SCALARS,
    VECTOR,
    Sort,
    SortError,
    Symbol,
    Term,
    make,
    subterms,
)
from proofs.reader import maps
from proofs.reader.errors import ReadError, nearest
from proofs.reader.layout import outermost
from proofs.reader.macros import Piece, join
from proofs.reader.parser import Parser, Span
from proofs.reader.scope import Abbreviation, Key
from proofs.reader.tokens import is_name
from proofs.reader.values import SLOT, Linear, Region, Value, as_sort, is_scalar, symbols_of

_DECLARE = "Declare it under reals, integers, vectors, matrices, random, functions or operators, or in define."
_FIXED = "fixed"  # the role of a symbol of an abbreviation while a bound variable has its name
_TWINS = {"ε": r"\epsilon", "φ": r"\phi"}  # one Unicode letter serves for both of LaTeX's


Entry: TypeAlias = Symbol | Abbreviation


Words: TypeAlias = tuple[str, ...]


@dataclass(slots=True)
class Name:
    position: int
    base: str
    sub: Span | None = None
    sup: Span | None = None
    primes: int = 0

    def without(self, sub: object = False, sup: object = False) -> "Name":
        return Name(self.position, self.base, None if sub else self.sub, None if sup else self.sup, self.primes)


@dataclass(slots=True)
class Match:
    entry: Symbol | Abbreviation
    indices: tuple[Span, ...] = ()  # the time's last
    exponent: Span | None = None
    derivatives: int = 0


class _Keys(NamedTuple):
    """What a name may have been declared as."""

    whole: Key
    below: Key  # a sequence, with the subscript for its index
    above: Key
    both_below: Key  # a sequence with two indices
    time_above: Key
    time_below: Key


def read_name(p: Parser) -> Name:
    if not is_name(p.peek()):
        raise p.unexpected("a name")
    return read_scripts(p, Name(p.position, p.take()))


def read_scripts(p: Parser, name: Name) -> Name:
    """Fill in a name that has none yet."""
    while (mark := p.peek()) == "'" or (mark == "_" and not name.sub) or (mark == "^" and not name.sup):
        p.position += 1
        if mark == "'":
            name.primes += 1
        elif mark == "_":
            name.sub = p.argument()
        elif set(p.texts(span := p.argument())) == {"'"}:
            name.primes += span.end - span.start
        else:
            name.sup = span
    return name


def script(p: Parser, span: Span) -> str:
    """A script as part of a name: `\\text{inf}`, `\\inf` and `inf` are one."""
    return _script(p.words[span.start : span.end])


@lru_cache(maxsize=4096)
def _script(words: Words) -> str:
    return join([Piece(_upright(word), 0) for word in words])


def _upright(text: str) -> str:
    if text.startswith(r"\mathrm{"):
        return text[len(r"\mathrm{") : -1]
    return text[1:] if text in (r"\inf", r"\sup", r"\min", r"\max", r"\lim") else text


def spelled(p: Parser, name: Name) -> str:
    """The canonical LaTeX of a name."""
    return _keys(p, name).whole.name


def _keys(p: Parser, name: Name) -> _Keys:
    sub, sup = name.sub, name.sup
    return _spellings(
        name.base, sub and p.words[sub.start : sub.end], sup and p.words[sup.start : sup.end], name.primes
    )


@lru_cache(maxsize=4096)
def _spellings(base: str, sub: Words | None, sup: Words | None, primes: int) -> _Keys:
    below, above, end = _marked("_", sub), _marked("^", sup), "'" * primes
    no_sub, no_sup, bare = base + above + end, base + below + end, base + end
    whole = Key(base + below + above + end)
    return _Keys(whole, Key(no_sub, "_"), Key(no_sup, "^"), Key(no_sub, "__"), Key(bare, "_^"), Key(bare, "^_"))


def _marked(mark: str, words: Words | None) -> str:
    if words is None:
        return ""
    word = _script(words)
    return mark + (word if len(word) == 1 else f"{{{word}}}")


def find(p: Parser, name: Name) -> Match | None:
    if found := _find(p, name):
        return found
    typed = p.source.text[p.tokens[name.position].at :][:1]
    if typed in _TWINS:
        return _find(p, replace(name, base=_TWINS[typed]))
    if r"\mathbf{" in name.base:  # bold may be only how a vector is printed
        found = _find(p, replace(name, base=name.base.replace(r"\mathbf{", "", 1)[:-1]))
        return found if found and not _is_scalar(found.entry) else None
    return None


def _is_scalar(entry: Symbol | Abbreviation) -> bool:
    return entry.sort in SCALARS if isinstance(entry, Symbol) else is_scalar(entry.body)


def _find(p: Parser, name: Name) -> Match | None:
    whole = _find_whole(p, name)
    stem = _find_whole(p, name.without(sup=True)) if name.sup else None
    if not (stem and name.sup):
        return whole
    if whole is None:
        return Match(stem.entry, stem.indices, name.sup, stem.derivatives)
    if _is_scalar(stem.entry) and (name.sup in whole.indices or script(p, name.sup).isdigit()):
        problem = f"{spelled(p, name)} is both a declared name and a power"
        raise p.error(problem, "Rename one of the two symbols.", name.position)
    return whole


def _find_whole(p: Parser, name: Name) -> Match | None:
    names, keys = p.scope.names, _keys(p, name)
    if entry := names.get(keys.whole):
        return Match(entry)
    if name.sub and (name.sup or keys.both_below in names) and (found := _find_pair(p, keys, name.sub, name.sup)):
        return found
    if name.sub and (entry := names.get(keys.below)):
        return Match(entry, (name.sub,))
    if name.sup and (entry := names.get(keys.above)):
        return Match(entry, (name.sup,))
    found = _find_whole(p, replace(name, primes=0)) if name.primes else None
    return replace(found, derivatives=name.primes) if found and _has_derivative(found.entry) else None


def _find_pair(p: Parser, keys: _Keys, sub: Span, sup: Span | None) -> Match | None:
    """A term of a sequence with two indices: w_{i,k}, w_{ij}, or one in each script."""
    names = p.scope.names
    if entry := names.get(keys.both_below):
        tokens = p.tokens[sub.start : sub.end]
        if commas := [sub.start + n for n in outermost(tokens) if tokens[n].text == ","]:
            return Match(entry, (Span(sub.start, commas[0]), Span(commas[0] + 1, sub.end)))
        if len(tokens) == 2 and tokens[0].text not in "+-" and (is_name(tokens[0].text) or keys.below not in names):
            return Match(entry, (Span(sub.start, sub.start + 1), Span(sub.start + 1, sub.end)))
    if sup and (entry := names.get(keys.time_above)):
        return Match(entry, (sub, sup))
    if sup and (entry := names.get(keys.time_below)):
        return Match(entry, (sup, sub))
    return None


def _has_derivative(entry: Symbol | Abbreviation) -> bool:
    return isinstance(entry, Abbreviation) or entry.role == "C1"


def unknown(p: Parser, name: Name) -> ReadError:
    text = spelled(p, name if name.sup and script(p, name.sup) == "*" else name.without(sup=True))
    known = [str(key) for key in p.scope.names]
    relatives = [k for k in known if k.split("_")[0].split("^")[0] == name.base]
    hint = f"Did you mean {' or '.join(relatives)}? {_DECLARE}" if relatives else nearest(text, known, _DECLARE)
    return p.error(f"unknown symbol {text}", hint, name.position)


def lookup(p: Parser) -> Match:
    name = read_name(p)
    if found := find(p, name):
        note_use(p, name, found)
        return found
    raise unknown(p, name)


def call_arguments(p: Parser, sorts: tuple[Sort, ...]) -> list[Term]:
    start = p.position
    p.expect("(", hint="A function is applied to its argument, as in f(x).")
    values = p.listed(")")
    if len(values) != len(sorts):
        raise p.error(f"expected {len(sorts)} arguments, but found {len(values)}", "Count the commas.", start)
    return [p.sorted(start + 1, value, sort) for value, sort in zip(values, sorts, strict=True)]


def named_value(p: Parser, name: Name, match: Match) -> Value:
    entry = match.entry
    note_use(p, name, match)
    if isinstance(entry, Symbol) and entry.role and maps.is_operator(entry):
        return _operator_value(p, name, match, entry)
    arguments = [p.term_in(span, INT) for span in match.indices] if match.indices else []
    if isinstance(entry, Symbol) and entry.sort is BOOL:
        return Region(VECTOR, partial(entry, *arguments))
    if rest := entry.domain[len(arguments) :]:
        if match.exponent:
            raise p.error("a power of a function is ambiguous", "Write f(x)^2.", match.exponent.start)
        arguments += call_arguments(p, rest)
    if isinstance(entry, Symbol) and not match.derivatives:
        value: Value = make("symbol", *arguments, data=entry)  # each argument was read in its sort
    else:
        value = p.apply(name.position, _expanded(p, name, match, arguments, len(rest)), *arguments)
    if isinstance(value, Term):
        if value.sort in (MATRIX, LINEAR):
            value = as_linear(value)
        elif not rest and value.sort in SCALARS and (match.exponent or p.peek() == "("):
            _refuse_undeclared_call(p, name, match)
    return p.raised(value, match.exponent) if match.exponent else value


def _expanded(p: Parser, name: Name, match: Match, arguments: list[Term], arity: int) -> Entry:
    """An abbreviation as it reads here, or the derivative that the primes ask for."""
    entry = uncaptured(p, name.position, match.entry, arguments, p.parameters if match.derivatives else ())
    for _ in range(match.derivatives):
        if isinstance(entry, Symbol):  # f'(x) is the gradient
            x = Symbol("#point", VECTOR)
            entry = Abbreviation((x,), gradient(entry, x()))
        else:
            entry = p.apply(name.position, _derivative, entry, arity)
    return entry


def _refuse_undeclared_call(p: Parser, name: Name, match: Match) -> None:
    """Nobody puts one letter in brackets to multiply by it, or to raise to it: α(k) and a^{(k)} are terms."""
    exponent = p.texts(match.exponent) if match.exponent else []
    brackets = exponent or [p.peek(n) for n in range(3) if p.peek(3) not in ("^", "_")]
    if len(brackets) == 3 and brackets[::2] == ["(", ")"] and (is_name(brackets[1]) or brackets[1].isdigit()):
        problem = f"{name.base} is declared as a number, but this looks like a term of a sequence or a function's value"
        hint = rf"Declare {name.base}_k, or put {name.base}(t) in `define`. For arithmetic, leave out the brackets."
        raise p.error(problem, hint, name.position)


def _operator_value(p: Parser, name: Name, match: Match, operator: Symbol) -> Value:
    """A(x), or A x where no bracket follows; and the iterate Aᵏ(x)."""
    hint = r"Write A(x), the iterate A^k(x), or the resolvent J_{\alpha A}(x)."
    index = [p.term_in(span, INT) for span in match.indices]
    iterated = match.exponent and operator.sort is VECTOR and not index and p.peek() == "("
    if match.exponent and iterated and p.texts(match.exponent)[:1] not in (["T"], [r"\top"], ["-"]):
        count = p.term_in(match.exponent, INT)
        return guarded(le(0, count), companion(operator, "iterate")(count, *call_arguments(p, (VECTOR,))))
    if match.exponent or not p.at_factor():
        raise p.error(f"{operator.name} is an operator, and is only applied to a vector", hint, name.position)
    (point,) = call_arguments(p, (VECTOR,)) if p.peek() == "(" else [p.read(VECTOR, p.factor)]
    return maps.image(operator, point) if operator.sort is BOOL else operator(*index, point)


def as_linear(matrix: Term) -> Linear:
    return Linear(make("apply", matrix, SLOT()), symmetric=matrix.sort is MATRIX)


def note_use(p: Parser, name: Name, match: Match) -> None:
    """Record what the binders around a name reach. A script that is part of the name cannot be one of theirs."""
    if not p.bound or match.entry in p.bound:
        return
    p.note_reach([match.entry] if isinstance(match.entry, Symbol) else match.entry.free, name.position)
    for span in (name.sub, name.sup):
        if span is None or span == match.exponent or span in match.indices:
            continue
        if any(span.start <= s.start < span.end for s in match.indices):
            continue
        bound = {variable.name: variable for variable in p.bound}
        letters = [text for text in p.texts(span) if is_name(text)]
        varying = [bound[letter] for letter in letters if letter in bound]
        is_word = len(letters) > 2 and not all(_is_integer(p, letter) for letter in letters)
        if varying and not is_word:
            whole, variable = spelled(p, name.without(sup=match.exponent)), varying[0]
            problem = f"{whole} is declared as a single symbol, not as a sequence, but {variable.name} varies here"
            hint = f"Declare {variable.name} under integers." if variable.sort is INT else "Rename one of the two."
            raise p.error(problem, hint, name.position)


def _is_integer(p: Parser, letter: str) -> bool:
    entry = p.scope.names.get(Key(letter))
    return isinstance(entry, Symbol) and entry.sort is INT


def uncaptured(
    p: Parser, position: int, entry: Entry, arguments: list[Term], varying: tuple[Symbol, ...] = ()
) -> Entry:
    """An abbreviation speaks of the claim's own symbols, whatever is bound where it is used.

    Only a partial derivative is a function of them: u(x) = g(x, y) and w(y) = u'(x) let y vary.
    """
    if isinstance(entry, Symbol):
        return entry
    _refuse_averaged_argument(p, position, entry, arguments)
    hidden = [variable for variable in p.bound if variable in entry.free and variable not in varying]
    for variable in hidden:
        if variable() not in arguments:  # as an argument it plainly is another symbol than the one inside
            problem = f"this abbreviation mentions the fixed {variable.name}, but {variable.name} is bound here"
            hint = f"To let it vary, make {variable.name} a parameter of the abbreviation. Or bind another letter."
            raise p.error(problem, hint, position)
    if not hidden:
        return entry
    return replace(entry, body=_renamed(entry.body, {v: replace(v, role=_FIXED)() for v in hidden}))


def _refuse_averaged_argument(p: Parser, position: int, entry: Abbreviation, arguments: list[Term]) -> None:
    """After F(a) = E[(a − X)²], F(X) is F at the value of X. As text, the expectation would average over that too."""
    random = {s: a for s, a in zip(entry.parameters, arguments, strict=True) if a.random}
    if not random or not isinstance(entry.body, Term):
        return
    for mean in (t for t in subterms(entry.body) if t.op == "expectation"):
        time = substitute(mean.args[0], dict(zip(entry.parameters, arguments, strict=True))) if mean.args[1:] else None
        if any(s in mean.free and not known_at(a, time) for s, a in random.items()):
            problem = "this argument is random, and the expectation in the abbreviation would average over it"
            raise p.error(problem, r"Define a mean over a finite set as \frac{1}{n} \sum_{i=1}^{n} ….", position)


def _renamed(body: Value, values: dict[Symbol, Term]) -> Value:
    if isinstance(body, Linear):
        return replace(body, body=substitute(body.body, values))
    return substitute(body if isinstance(body, Term) else as_sort(body, REAL), values)


def restored(body: Value, parameters: tuple[Symbol, ...] = ()) -> Abbreviation:
    """Give back their names to the symbols that `uncaptured` hid. A variable of the same name gets another."""
    hidden = {s: replace(s, role="")() for s in symbols_of(body) if s.role == _FIXED}
    if not hidden:
        return Abbreviation(parameters, body)
    renamed = {s: replace(s, name=f"#{s.name}") for s in parameters if s() in hidden.values()}
    body = _renamed(body, hidden | {old: new() for old, new in renamed.items()})
    return Abbreviation(tuple(renamed.get(s, s) for s in parameters), body)


def _derivative(function: Abbreviation, arity: int) -> Abbreviation:
    if arity != 1 or function.parameters[-1].sort is not REAL:
        raise SortError("only a function of one real has a derivative")
    return replace(function, body=derivative(as_sort(function.body, REAL), function.parameters[-1]))


def plain_symbol(p: Parser, name: Name) -> Symbol | None:
    """The declared constant that is all of this name, if there is one."""
    found = find(p, name)
    plain = found and not found.exponent and isinstance(found.entry, Symbol) and not found.entry.domain
    return found.entry if found and plain and isinstance(found.entry, Symbol) else None


def bind_name(p: Parser, name: Name, sort: Sort | None = None) -> Symbol:
    """Bind a declared symbol or, where the notation gives the sort, a new one. Call it inside `p.local()`."""
    symbol = plain_symbol(p, name)
    if symbol is None and (found := find(p, name)) and (sort is None or found.indices or found.exponent):
        problem = f"{spelled(p, name)} is not a plain symbol, so it cannot be bound"
        raise p.error(problem, "Bind a real, an integer or a vector.", name.position)
    if symbol is None:
        if sort is None:
            raise unknown(p, name)
        symbol = Symbol(spelled(p, name), sort)
        p.scope = p.scope.with_symbol(symbol)
    if symbol.role == "dimension":
        raise p.error(f"{symbol.name} is the dimension, so it cannot be bound", "Bind another symbol.", name.position)
    if symbol.random:
        raise p.error(f"{symbol.name} is random, so it cannot be bound", "Bind another symbol.", name.position)
    if sort not in (None, symbol.sort):
        problem = f"{symbol.name} is declared under {symbol.sort}s, but here it ranges over {sort}s"
        raise p.error(problem, "Change the declaration, or use another letter.", name.position)
    p.bound += (symbol,)
    return symbol
