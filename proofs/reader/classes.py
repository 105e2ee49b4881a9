"""Classes, prox, resolvents and sets, with the meanings that `library/classes.toml` gives them."""

import re
import tomllib
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from proofs.logic.build import ZERO, conjunction, conjuncts, eq, forall, le
from proofs.logic.calculus import velocity
from proofs.logic.claim import Formula, Membership
from proofs.logic.companions import companion, companions
from proofs.logic.convergence import existence
from proofs.logic.coordinates import dimension
from proofs.logic.substitution import Lambda, substitute
from proofs.logic.terms import BOOL, INT, REAL, VECTOR, Symbol, Term, make
from proofs.reader import families, maps
from proofs.reader.declarations import declare
from proofs.reader.errors import ReadError, inside, nearest
from proofs.reader.evidence import is_evident
from proofs.reader.grammar import parse, read_formula
from proofs.reader.names import call_arguments
from proofs.reader.scope import Abbreviation, Key, Scope, Source

_SET = Symbol("C", BOOL, (VECTOR,))
_CURVE = Symbol("w", VECTOR, (REAL,), "curve")
_OPERATOR, _GRAPH = maps.operator("A", set_valued=False), maps.operator("B", set_valued=True)
_NAME = re.compile(r"\s*([A-Za-z_-]*\d?)\s*")


class Mention(NamedTuple):
    """One class in a function's list. Its arguments are `source.text[middle:end]`."""

    source: Source
    name: str
    start: int
    middle: int
    end: int
    variable: Symbol | None = None  # the index of a family

    def error(self, problem: str, hint: str) -> ReadError:
        return ReadError(problem, hint, self.source.text, self.start)


@cache
def _library() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parents[1] / "library" / "classes.toml").read_text(encoding="utf-8"))


def function_symbol(key: Key, classes: frozenset[str]) -> Symbol:
    if not key.mark:
        return Symbol(key.name, REAL, (VECTOR,), "" if "nonsmooth" in classes else "C1")
    if classes.isdisjoint(("smooth", "nonsmooth")) or "twice_differentiable" in classes:
        problem = f"functions: the family {key.name}{key.mark}i is either smooth(L) or nonsmooth, and has no Hessian"
        raise ReadError(problem, "Add one of the two classes. The constant may be a sequence: smooth(L_i).")
    return families.family(f"{key.name}{key.mark}i", "nonsmooth" not in classes)


def operator_symbol(key: Key, classes: frozenset[str]) -> Symbol:
    if key.mark and (classes or key.mark != "_"):
        problem = f"operators: {key} is a family of operators, which has one index, below, and no classes"
        raise ReadError(problem, "State what holds of each member in `given`.")
    if key.mark:
        return Symbol(f"{key.name}_i", VECTOR, families.DOMAIN, "operator")
    return maps.operator(key.name, set_valued=_some_is(classes, "graph"))


def has_resolvent(classes: frozenset[str]) -> bool:
    return _some_is(classes, "monotone") and _some_is(classes, "maximal")


def _some_is(classes: frozenset[str], flag: str) -> bool:
    return any(_library()["operator"][name].get(flag) for name in classes)


@cache
def _scope(smooth: bool) -> Scope:
    f = Symbol("f", REAL, (VECTOR,), "C1" if smooth else "")
    names: dict[Key, Symbol | Abbreviation] = {Key(s.name): s for s in (f, _SET, _OPERATOR, _GRAPH)}
    classes = {f: frozenset(_library()["class"]), _OPERATOR: frozenset(), _GRAPH: frozenset()}
    scope = Scope(names, classes, resolvents=frozenset([_OPERATOR, _GRAPH]))
    declare(
        scope, [(kind, Source(_library()[kind], {})) for kind in ("integers", "reals", "vectors", "matrices", "curves")]
    )
    return scope


@cache
def _template(text: str, smooth: bool) -> Term:
    return _unguarded(read_formula(Source(text, {}, "classes.toml"), _scope(smooth)))


_companions = cache(companions)


def _unguarded(term: Term) -> Term:
    """The meaning of prox speaks of positive steps only, so its terms need no guard."""
    return _unguarded(term.body) if term.op == "guarded" else make(term.op, *map(_unguarded, term.args), data=term.data)


@lru_cache(maxsize=1024)
def _about(text: str, owner: Symbol, values: tuple[tuple[Symbol, Term], ...] = ()) -> Term:
    """A formula of the library, said of `owner` in place of f, C, A or w."""
    smooth = owner.role == "C1"
    model = _SET if owner.sort is BOOL else Symbol("f", REAL, (VECTOR,), owner.role)
    model = {"operator": _OPERATOR, "graph": _GRAPH}.get(owner.role, model)
    template = _template(text, smooth)
    if model is _GRAPH and _OPERATOR in template.free:
        template = maps.over_graph(template, _OPERATOR, _GRAPH)
    renaming: dict[Symbol, Term | Lambda] = dict(values)
    pairs = [(model, owner), *((s, companion(owner, s.role)) for s in _companions(model) if s in template.free)]
    for old, new in [(_CURVE, owner), (velocity(_CURVE), velocity(owner))] if owner.role == "curve" else pairs:
        parameters = tuple(Symbol(f"#{n}", sort) for n, sort in enumerate(old.domain))
        renaming[old] = Lambda(parameters, new(*(p() for p in parameters)))
    return substitute(template, renaming)


def continuously_differentiable(value: Lambda, jacobian: Lambda) -> Term:
    """The class C1, said of any map."""
    template = _template(_library()["operator"]["C1"]["meaning"], False)
    return substitute(template, {_OPERATOR: value, companion(_OPERATOR, "jacobian"): jacobian})


def _about_each_map(text: str, family: Symbol) -> Term:
    """A formula of the library about a map and its Jacobian, said of every member of a family."""
    i, x, v = Symbol("i", INT), Symbol("#point", VECTOR), Symbol("#direction", VECTOR)
    values = {
        _OPERATOR: Lambda((x,), family(i(), x())),
        companion(_OPERATOR, "jacobian"): Lambda((x, v), companion(family, "jacobian")(i(), x(), v())),
    }
    return forall(i, substitute(_template(text, False), values))


def _about_each(text: str, family: Symbol, index: Symbol, values: tuple[tuple[Symbol, Term], ...]) -> Term:
    """A formula of the library, said of every member of a family."""
    model = Symbol("#member", REAL, (VECTOR,), "C1" if family.role == "family" else "")
    parts = conjuncts(families.of_member(_about(text, model, values), model, family, index()))
    return conjunction(*(forall(index, part) if index in part.free else part for part in parts))


def mentions(source: Source, table: str = "class") -> list[Mention]:
    """Split a list of classes at the commas outside brackets. Those of an operator are in the table "operator"."""
    text, found, start, depth = source.text, [], 0, 0
    for n, character in enumerate(text):
        depth += (character in "({[") - (character in ")}]")
        if character == "," and depth <= 0:
            found.append((start, n))
            start = n + 1
    with inside(source.place):
        listed = [_mention(source, a, b, table) for a, b in (*found, (start, len(text))) if text[a:b].strip()]
    included = (m._replace(name=name) for m in listed for name in _library()[table][m.name].get("includes", ()))
    return [*included, *listed]


def _mention(source: Source, start: int, end: int, table: str) -> Mention:
    match = _NAME.match(source.text, start, end)
    name, start, middle = (match[1], match.start(1), match.end()) if match else ("", start, start)
    mention, known = Mention(source, name, start, middle, end), _library()[table]
    if name not in known and name in _library()["class" if table == "operator" else "operator"]:
        kind = "functions" if table == "operator" else "operators"
        hint = f"Declare the map under `{kind}`, or choose from {', '.join(known)}."
        raise mention.error(f"{name} is a class of {kind}", hint)
    if name not in known:
        raise mention.error(f"unknown class {name}", nearest(name, known, f"The classes are {', '.join(known)}."))
    return mention


def membership(function: Symbol, mention: Mention, scope: Scope) -> Membership:
    entry = _library()["operator" if maps.is_operator(function) else "class"][mention.name]
    smooth = function.role in ("C1", "family")
    names = entry.get("parameters", [])
    parameters = [s for name in names if isinstance(s := _scope(smooth).names[Key(name)], Symbol)]
    text = entry["meaning"] if smooth else entry.get("nonsmooth") or entry["meaning"]
    text = entry.get("family", text) if function.role == "family" else text
    with inside(mention.source.place):
        if not smooth and r"\nabla f" in text:
            problem = f"{mention.name} speaks of the gradient, which a nonsmooth function need not have"
            raise mention.error(problem, "Remove one of the two classes; nonsmooth includes convex.")
        if bool(names) != (mention.middle < mention.end):
            usage = f"{mention.name}({', '.join(names)})" if names else mention.name
            raise mention.error(f"{mention.name} takes {len(names)} arguments", f"Write {usage}, with commas between.")
    sorts = tuple(p.sort for p in parameters)
    arguments = parse(
        mention.source, scope, lambda p: call_arguments(p, sorts) if sorts else [], mention.middle, mention.end
    )
    if any(existence(a).args for a in arguments):
        with inside(mention.source.place):
            raise mention.error("the argument of a class cannot hold a limit", "Give its value a name in `given`.")
    values = tuple(zip(parameters, arguments, strict=True))
    meaning = (
        _about_each(text, function, mention.variable, values) if mention.variable else _about(text, function, values)
    )
    written = f"{function.name}: {mention.source.text[mention.start : mention.end].strip()}"
    return Membership(function, mention.name, tuple(arguments), Formula(meaning, written))


def with_zero(membership: Membership, given: tuple[Term, ...]) -> Membership:
    """A class says that its constant is positive, unless the claim itself allows 0, as in μ ≥ 0 or smooth(0)."""

    def allows_zero(part: Term) -> bool:
        if part.op != "lt" or part.args[0] is not ZERO or part.body not in membership.arguments:
            return False
        constant = part.body
        said = constant is ZERO or not {le(0, constant), eq(constant, 0)}.isdisjoint(given)
        return said and not is_evident(part, given)

    parts = conjuncts(membership.meaning.term)
    if not any(map(allows_zero, parts)):
        return membership
    meaning = conjunction(*(part for part in parts if not allows_zero(part)))
    return replace(membership, meaning=replace(membership.meaning, term=meaning))


def implicit(owner: Symbol, kind: str) -> list[Formula]:
    """The facts of one kind, such as "set", "curve", "prox" or "basis", about the symbol that brings them."""

    def about(text: str) -> Term:
        if not owner.domain:
            return substitute(_template(text, True), {dimension(): owner()} if kind == "basis" else {})
        if owner.role == "operator" and owner.domain == families.DOMAIN:
            return _about_each_map(text, owner)
        return _about_each(text, owner, Symbol("i", INT), ()) if families.is_family(owner) else _about(text, owner)

    return [Formula(about(text), f"{owner.name}: {name}") for name, text in _library()["implicit"][kind].items()]
