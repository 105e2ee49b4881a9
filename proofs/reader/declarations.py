"""Declared symbols and abbreviations."""

from collections.abc import Iterable

from proofs.logic.calculus import velocity
from proofs.logic.coordinates import dimension
from proofs.logic.terms import BOOL, INT, LINEAR, MATRIX, REAL, VECTOR, Symbol, Term
from proofs.reader.errors import inside
from proofs.reader.grammar import Grammar, parse
from proofs.reader.names import Name, bind_name, read_name, restored, script, spelled
from proofs.reader.parser import Parser, Span
from proofs.reader.scope import Abbreviation, Key, Scope, Source
from proofs.reader.size import checked
from proofs.reader.tokens import is_name
from proofs.reader.values import Linear

# Integers come first: they decide which of the other names are sequences.
SORTS = {
    "dimension": INT,
    "integers": INT,
    "reals": REAL,
    "vectors": VECTOR,
    "matrices": MATRIX,
    "linear_maps": LINEAR,
    "random": VECTOR,
    "random_reals": REAL,
    "sets": BOOL,
    "subsets": BOOL,
    "curves": VECTOR,
    "real_functions": REAL,
}


def _names(p: Parser) -> list[Name]:
    names: list[Name] = []
    while p.peek() and (not names or p.expect(",", hint=r"Separate names by commas; a word is \mathrm{word}.")):
        names.append(read_name(p))
    return names


def key_of(p: Parser, name: Name) -> tuple[Key, Symbol | None]:
    """How a declared name is looked up, and its index if it is a sequence."""
    key, indices = indices_of(p, name)
    if len(indices) > 1:
        raise p.error("only a real or a vector has two indices", "Write f_i or i_k.", name.position)
    return key, next(iter(indices), None)


def indices_of(p: Parser, name: Name) -> tuple[Key, tuple[Symbol, ...]]:
    """The same for a name that may have two indices, of which the last is the time."""
    if not (name.sub or name.sup):
        return Key(spelled(p, name)), ()
    below, above = _indices_in(p, name, name.sub), _indices_in(p, name, name.sup)
    stem = spelled(p, name.without(below, above))
    if len(above) > 1 or len(below + above) > 2 or len(set(below + above)) < len(below + above):
        raise p.error("a sequence has one index, or two different ones", "Write x_k, x^k or w_{i,k}.", name.position)
    if not (below and above):
        return Key(stem, "_" * len(below) + "^" * len(above)), below + above
    timed = [index.name in ("k", "t") for index in below + above]
    if timed[0] == timed[1]:
        hint = "Call the time k or t, and the other index neither; or write w_{i,k}, with the time last."
        raise p.error("it is not clear which of the two indices is the time", hint, name.position)
    return (Key(stem, "_^"), below + above) if timed[1] else (Key(stem, "^_"), above + below)


def _indices_in(p: Parser, name: Name, span: Span | None) -> tuple[Symbol, ...]:
    """The integers of a script that consists of them: k, (k), ik or i,k."""
    if span is None:
        return ()
    if index := _integer(p, script(p, span).removeprefix("(").removesuffix(")")):
        return (index,)
    texts = p.texts(span)
    indices = [_integer(p, text) for text in texts if text != ","]
    if all(indices) and (len(indices) == 2 or "," in texts):
        return tuple(filter(None, indices))
    if any(indices) and not all(map(is_name, texts)):
        raise p.error("a sequence is declared with integers as its indices", "Write x_k or w_{i,k}.", name.position)
    return ()


def _integer(p: Parser, name: str) -> Symbol | None:
    entry = p.scope.names.get(Key(name))
    return entry if isinstance(entry, Symbol) and entry.sort is INT and not entry.domain and not entry.role else None


def _enter(p: Parser, name: Name, key: Key, entry: Symbol | Abbreviation) -> None:
    """Shared contexts may repeat a declaration, but not change it."""
    if p.scope.names.setdefault(key, entry) != entry:
        raise p.error(f"{spelled(p, name)} is declared twice, differently", "Remove or rename one.", name.position)


def declare(scope: Scope, declarations: Iterable[tuple[str, Source]]) -> None:
    """Enter the names under each key of SORTS."""
    plain: list[tuple[Grammar, Name, Symbol]] = []
    parsed = [(kind, *parse(source, scope, lambda p: (p, _names(p)))) for kind, source in declarations]
    for kind, p, names in parsed:
        for name in names:
            if kind == "dimension":
                with inside(p.source.place):
                    _enter_dimension(p, name)
            elif kind == "integers" and not (name.sub or name.sup) and spelled(p, name) != scope.dimension.name:
                _enter(p, name, Key(spelled(p, name)), Symbol(spelled(p, name), INT))
    for kind, p, names in parsed:
        with inside(p.source.place):
            for name in names:
                if SORTS[kind] is INT and Key(spelled(p, name)) in scope.names:
                    continue
                key, index = indices_of(p, name)
                symbol = _symbol(p, name, kind, key)
                if index or not _term_of(p, name):
                    _enter(p, name, key, symbol)
                else:
                    plain.append((p, name, symbol))
                if kind == "curves":
                    _enter(p, name, Key(velocity(symbol).name), velocity(symbol))
    for p, name, symbol in plain:
        with inside(p.source.place):
            sequence = _sequence_of(p, name)
            if sequence is None:
                _enter(p, name, Key(symbol.name), symbol)
            elif not isinstance(sequence, Symbol) or (sequence.sort, sequence.random) != (symbol.sort, symbol.random):
                raise p.error(f"{symbol.name} is a term of a sequence of another sort", "Rename it.", name.position)


def _enter_dimension(p: Parser, name: Name) -> None:
    symbol = dimension(spelled(p, name))
    if p.scope.dimension not in (symbol, dimension()):
        raise p.error("all vectors have one dimension", "Pad the shorter ones with zeros.", name.position)
    _enter(p, name, Key(symbol.name), symbol)


def _symbol(p: Parser, name: Name, kind: str, key: Key) -> Symbol:
    if kind == "sets":
        if key.mark:
            raise p.error("a sequence of sets is not supported", "Declare each set by itself.", name.position)
        return Symbol(key.name, BOOL, (VECTOR,))
    if kind == "subsets":
        if key.mark not in ("", "_"):
            raise p.error("a sequence of subsets has one index, below", "Write N_n.", name.position)
        return Symbol(key.name, BOOL, (INT,) * len(key.mark) + (VECTOR,), "subset")
    if kind == "curves":
        if key.mark:
            raise p.error("a sequence of curves is not supported", "Declare each curve by itself.", name.position)
        return Symbol(key.name, VECTOR, (REAL,), "curve")
    if kind == "real_functions":
        if key.mark:
            raise p.error("a sequence of real functions is not supported", "Declare each by itself.", name.position)
        return Symbol(key.name, REAL, (REAL,), "real function")
    random = kind.startswith("random")
    if not key.mark:
        return Symbol(key.name, SORTS[kind], random=random)
    role = {"^": "superscript", "_^": "superscript", "^_": "first above"}.get(key.mark, "")
    return Symbol(key.name, SORTS[kind], (INT,) * len(key.mark), role, random, 1 if random else None)


def _term_of(p: Parser, name: Name) -> list[Key]:
    """The sequences of which a name such as x_0 would be a term."""
    return [
        Key(spelled(p, name.without(sub=mark == "_", sup=mark == "^")), mark)
        for mark, span in (("_", name.sub), ("^", name.sup))
        if span and script(p, span).lstrip("-").isdigit()
    ]


def _sequence_of(p: Parser, name: Name) -> Symbol | Abbreviation | None:
    return next((p.scope.names[key] for key in _term_of(p, name) if key in p.scope.names), None)


def declare_function(scope: Scope, source: Source) -> tuple[Key, Symbol | None]:
    """The key of a name in `functions` or `operators`, and its index if it is a family."""

    def rule(p: Parser) -> tuple[Key, Symbol | None]:
        name = read_name(p)
        if p.peek():
            raise p.error(
                "the name of a function or an operator is one letter", r"Write f, f_1, f_i, '\phi' or '\mathrm{loss}'."
            )
        key, index = key_of(p, name)
        if key in scope.names:
            raise p.error(f"{key.name} is declared twice, differently", "Remove or rename one.", 0)
        return key, index

    return parse(source, scope, rule)


def sequences(scope: Scope, source: Source) -> list[Symbol]:
    """The declared sequences that `adapted` names."""

    def sequence(p: Parser, name: Name) -> Symbol:
        key, index = indices_of(p, name)
        found = scope.names.get(key)
        if not index or not isinstance(found, Symbol):
            hint = "Write it with its index, and declare it under random or random_reals."
            raise p.error(f"{spelled(p, name)} is not a declared sequence", hint, name.position)
        return found

    return parse(source, scope, lambda p: [sequence(p, name) for name in _names(p)])


def define(p: Parser) -> None:
    """One abbreviation: `S = …`, `\\Phi_k = …`, `p(y) = …` or `q_k(x, y) = …`."""
    name = read_name(p)
    key, indices = indices_of(p, name)
    parameters = list(indices)
    with p.local():
        p.bound += tuple(parameters)
        if p.accept("("):
            parameters += [bind_name(p, n) for n in p.enclosed(lambda: _parameters(p), ")")]
        if len(set(parameters)) < len(parameters):
            raise p.error("a parameter is repeated", "Give each its own name.", name.position)
        p.expect("=", hint=r"Write S = …, \Phi_k = … or p(y) = ….")
        p.parameters = tuple(parameters)
        start, body = p.position, p.formula()
    if isinstance(body, Term | Linear):
        p.apply(start, checked, body if isinstance(body, Term) else body.body)
    if _sequence_of(p, name) or (key.mark and has_terms(p.scope, key)):
        raise p.error(f"{spelled(p, name)} clashes with a term of a sequence", "State it in `given`.", name.position)
    if isinstance(p.scope.names.get(key), Symbol):
        problem = f"{spelled(p, name)} is both declared and defined"
        raise p.error(problem, "Remove the declaration, or move the equation to `given`.", name.position)
    _enter(p, name, key, restored(body, tuple(parameters)))


def has_terms(scope: Scope, key: Key) -> bool:
    stem = key.name + key.mark
    return any(k.name.startswith(stem) and k.name[len(stem) :].strip("{-}").isdigit() for k in scope.names)


def _parameters(p: Parser) -> list[Name]:
    names = [read_name(p)]
    while p.accept(",", ";"):
        names.append(read_name(p))
    return names
