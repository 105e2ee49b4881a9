"""One claim, from its own table and those of the contexts that it is within."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from proofs.logic import build
from proofs.logic.build import conjuncts
from proofs.logic.claim import Claim, Formula, Membership
from proofs.logic.companions import companion
from proofs.logic.coordinates import BASIS
from proofs.logic.terms import BOOL, REAL, VECTOR, Symbol, Term, subterms
from proofs.logic.written import every_line
from proofs.reader import classes, coordinates, families, sampling
from proofs.reader.declarations import SORTS, declare, declare_function, has_terms, sequences
from proofs.reader.errors import ReadError, nearest
from proofs.reader.evidence import settled
from proofs.reader.formulas import Readings, Texts, read_together, refuse_doubts
from proofs.reader.grammar import Grammar, parse
from proofs.reader.macros import Macros
from proofs.reader.names import plain_symbol, read_name
from proofs.reader.omissions import refuse_missing_quantifiers
from proofs.reader.scope import Abbreviation, Draw, Key, Scope, Source
from proofs.reader.size import checked
from proofs.reader.tables import PROSE_KEYS, Table, texts
from proofs.reader.values import PI, as_quantity
from proofs.reader.witness import read_witness
from proofs.reader.written import read_proof

CHOICES = {
    "expect": ("proved", "refuted", "ill-posed", "vacuous", "reduced", "cited", "open"),
    "kind": ("statement", "proof", "remark", "editorial"),
    "severity": ("substantive", "gap", "misprint", "edge case"),
    "stand_in": ("special case", "consequence"),
}


class Layer(NamedTuple):
    """A claim's table or a context's, with the macros of its file."""

    table: Table
    macros: Macros
    prefix: str = ""  # names a context in messages

    def sources(self, key: str) -> list[Source]:
        if key not in self.table:
            return []
        found = texts(self.table, key)
        numbered = len(found) > 1
        return [Source(t, self.macros, self.prefix + key + f" {n}" * numbered) for n, t in enumerate(found, 1)]


def _sources(layers: Sequence[Layer], key: str) -> list[Source]:
    return [source for layer in layers if key in layer.table for source in layer.sources(key)]


def setting(layers: Sequence[Layer]) -> tuple[Scope, Readings, list[Membership]]:
    """The names, the formulas, and the classes. The last layer is the claim's own."""
    keys = {key for layer in layers for key in layer.table}
    declared = _declared([(kind, source) for kind in SORTS if kind in keys for source in _sources(layers, kind)])
    uniform = {source.text: source for source in _sources(layers, "uniform")}  # contexts may repeat one
    declared.draws = tuple(parse(source, declared, sampling.declare_draw) for source in uniform.values())
    mentions = _declare_functions(declared, layers) | _declare_operators(declared, layers)
    adapted = {symbol for source in _sources(layers, "adapted") for symbol in sequences(declared, source)}
    written = Texts(*(_sources(layers, key) for key in Texts._fields))
    readings = read_together(written, declared, adapted, lambda scope: _memberships(mentions, scope))
    return readings.scope, readings, _memberships(mentions, readings.scope)


def build_claim(layers: Sequence[Layer], whole: bool = True) -> Claim:
    """The last layer is the claim's own. A claim that is not `whole` has lost a hypothesis on purpose."""
    own = layers[-1]
    table = own.table
    _check_plain_keys(table)
    scope, readings, memberships = setting(layers)
    if whole and readings.show:
        elsewhere = [step.term for step in readings.steps] + [a for m in memberships for a in m.arguments]
        refuse_missing_quantifiers(readings.given, readings.show[0], elsewhere)
    refuse_doubts(readings, memberships)
    stated = tuple(part for reading in readings.given for part in conjuncts(reading.term))
    memberships = [classes.with_zero(membership, stated) for membership in memberships]
    facts = (*(part for m in memberships for part in conjuncts(m.meaning.term)), *stated)
    facts += tuple(part for draw in scope.draws for part in conjuncts(sampling.laws(draw, ())[0].term))
    facts += (build.le(1, scope.dimension()),)
    given, steps, show = (
        tuple(Formula(settled(reading.term, facts), reading.source.text) for reading in part)
        for part in (readings.given, readings.steps, readings.show)
    )
    formulas = (*(m.meaning for m in memberships), *given, *steps, *show)
    symbols = _symbols(scope, formulas)
    proof = tuple(line for source in own.sources("proof") for line in read_proof(source, scope, facts))
    return Claim(
        id=table["id"],
        show=show[0] if show else None,
        symbols=symbols,
        classes=tuple({m.meaning.term: m for m in memberships}.values()),
        implicit=(
            *_implicit(symbols, formulas),
            *_dynamics(scope, formulas),
            *_finite_sums(scope.draws, given, formulas),
        ),
        given=given,
        consequences=tuple(_consequences(scope, symbols, formulas)),
        steps=steps,
        define=tuple(dict.fromkeys(source.text for source in _sources(layers, "define"))),
        uses=tuple(dict.fromkeys((*texts(table, "uses"), *(line.lemma for line in every_line(proof) if line.lemma)))),
        proof=proof,
        hints=tuple(settled(parse(source, scope, _hint), facts) for source in own.sources("hints")),
        parts=texts(table, "parts"),
        witness=read_witness(own.sources("witness"), scope),
        minimise=next((parse(source, scope, _minimised) for source in own.sources("minimise")), None),
        false_steps=tuple(table.get("false_steps", ())),
        triggers=tuple(parse(source, scope, _trigger) for source in own.sources("triggers")),
        **{key: table[key] for key in (*PROSE_KEYS, "line", "printed_line", "draft") if key in table},
    )


def _check_plain_keys(table: Table) -> None:
    if not table.get("id", "").strip():
        raise ReadError("the claim has no id", 'Add id = "a-name".')
    for key, choices in CHOICES.items():
        if key in table and table[key] not in choices:
            hint = nearest(table[key], choices, f"It is one of {', '.join(choices)}.")
            raise ReadError(f"unknown {key} {table[key]}", hint, f'{key} = "{table[key]}"', len(key) + 4)
    if table.get("printed") and not table.get("corrected"):
        raise ReadError("`printed` needs `corrected`", "Add corrected = '…', the words that should stand there.")
    editorial = table.get("kind") == "editorial"
    if editorial and not table.get("note") and "show" not in table:
        raise ReadError("an editorial claim needs a note", "Add note = '…', which says what is wrong.")
    if "show" not in table and not (editorial or table.get("cited") or table.get("parts") or table.get("draft")):
        raise ReadError("the claim has nothing to show", "Add show = '…'.")
    if "proof" in table and ("show" not in table or {"cited", "parts", "minimise"} & set(table)):
        raise ReadError("a `proof` is of a `show` that is not cited, argued in prose or minimised", "Remove one key.")
    count = len(texts(table, "steps"))
    for step in table.get("false_steps", ()):
        if not 1 <= step <= count:
            raise ReadError(f"false_steps names step {step}, but there are {count}", "Steps count from 1.")


def _listed_classes(scope: Scope, layers: Sequence[Layer], kind: str, table: str) -> dict[Key, list[classes.Mention]]:
    found: dict[Key, list[classes.Mention]] = {}
    for layer, macros, prefix in layers:
        for name, text in layer.get(kind, {}).items():
            key, index = declare_function(scope, Source(name, macros, prefix + kind))
            listed = classes.mentions(Source(text, macros, f"{prefix}{kind}.{name}"), table)
            found.setdefault(key, []).extend(mention._replace(variable=index) for mention in listed)
    return found


def _declare_operators(scope: Scope, layers: Sequence[Layer]) -> dict[Symbol, list[classes.Mention]]:
    mentions = {}
    for key, listed in _listed_classes(scope, layers, "operators", "operator").items():
        names = frozenset(mention.name for mention in listed)
        operator = scope.names[key] = classes.operator_symbol(key, names)
        scope.classes[operator], mentions[operator] = names, listed
        if classes.has_resolvent(names):
            scope.resolvents |= {operator}
    return mentions


def _declare_functions(scope: Scope, layers: Sequence[Layer]) -> dict[Symbol, list[classes.Mention]]:
    found, mentions = _listed_classes(scope, layers, "functions", "class"), {}
    for key, listed in found.items():
        names = frozenset(mention.name for mention in listed)
        function = scope.names[key] = classes.function_symbol(key, names)
        scope.classes[function], mentions[function] = names, listed
    if clash := next((key for key in found if key.mark and has_terms(scope, key)), None):
        raise ReadError(f"functions: a member of the family {clash.name}{clash.mark}i is also declared", "Rename it.")
    return mentions


def _memberships(mentions: dict[Symbol, list[classes.Mention]], scope: Scope) -> list[Membership]:
    known, memberships = _classes_read(scope.state), []
    for function, mention in ((f, mention) for f, found in mentions.items() for mention in found):
        key = function, mention.name, mention.source.wording, mention.start, mention.variable
        if key not in known:
            known[key] = classes.membership(function, mention, scope)
        memberships.append(known[key])
    return memberships


def _declared(declarations: list[tuple[str, Source]]) -> Scope:
    names = _names_read(tuple((kind, source.wording) for kind, source in declarations))
    if not names:
        declare(scope := Scope(), declarations)
        names |= scope.names
    return Scope(dict(names))


# What has been read in a scope, so that claims which share a context read it once.
@lru_cache(maxsize=256)
def _names_read(declarations: object) -> dict[Key, Symbol | Abbreviation]:
    return {}


@lru_cache(maxsize=256)
def _classes_read(state: object) -> dict[object, Membership]:
    return {}


def _symbols(scope: Scope, formulas: tuple[Formula, ...]) -> tuple[Symbol, ...]:
    """The declared symbols, and the dimension if the claim speaks of coordinates without declaring it."""
    symbols = [entry for entry in scope.names.values() if isinstance(entry, Symbol)]
    spatial = {BASIS, scope.dimension}
    if not all(spatial.isdisjoint(formula.term.free) for formula in formulas):
        symbols.append(scope.dimension)
    return tuple(dict.fromkeys(symbols))


def _implicit(symbols: tuple[Symbol, ...], formulas: tuple[Formula, ...]) -> tuple[Formula, ...]:
    mentioned = frozenset[Symbol]().union(*(formula.term.free for formula in formulas))
    facts = classes.implicit(PI, "pi") if PI in mentioned else []
    for symbol in symbols:
        if symbol.role == "dimension":
            facts += classes.implicit(symbol, "basis")
        elif symbol.role == "graph":
            facts += classes.implicit(symbol, "graph")
        elif symbol.role == "operator" and companion(symbol, "resolvent") in mentioned:
            facts += classes.implicit(symbol, "resolvent")
        elif symbol.sort is BOOL and symbol.role != "subset":
            facts += classes.implicit(symbol, "set")
        elif symbol.role == "curve":
            facts += classes.implicit(symbol, "curve")
        elif symbol.sort is REAL and symbol.domain[-1:] == (VECTOR,) and companion(symbol, "prox") in mentioned:
            facts += classes.implicit(symbol, "prox")
    return tuple(facts)


def _dynamics(scope: Scope, formulas: tuple[Formula, ...]) -> Iterator[Formula]:
    """What fixes the Jacobian of each map; and, where the long run is at issue, its iterates and those of Dg(x)."""
    terms = [formula.term for formula in formulas]
    for operator in (s for s in scope.classes if s.role == "operator"):
        parts = {term.data if term.op == "symbol" else term.op for term in subterms(*terms)}
        iterate, jacobian, power = (companion(operator, r) in parts for r in ("iterate", "jacobian", "jacobian power"))
        is_family = operator.domain == families.DOMAIN
        long_run = not is_family and (iterate or power or (jacobian and "radius" in parts))
        if long_run or is_family or (jacobian and "C1" not in scope.classes[operator]):
            yield from classes.implicit(operator, "jacobian")
        if long_run:
            yield from classes.implicit(operator, "iterate")


def _finite_sums(draws: Sequence[Draw], given: tuple[Formula, ...], formulas: tuple[Formula, ...]) -> Iterator[Formula]:
    for formula in given:
        for slopes in filter(None, map(families.differentiated, conjuncts(formula.term))):
            yield Formula(slopes, f"the gradient of {formula.source}")
    for draw in draws:
        yield from sampling.laws(draw, [formula.term for formula in formulas])


def _consequences(scope: Scope, symbols: tuple[Symbol, ...], formulas: tuple[Formula, ...]) -> Iterator[Formula]:
    for draw in scope.draws:
        yield from sampling.further_means(draw, [formula.term for formula in formulas])
    if scope.dimension in symbols:
        yield from coordinates.consequences([formula.term for formula in formulas], scope.dimension)
    names = {symbol.name for symbol in symbols}
    for square in (s for s in symbols if s.sort is REAL and not s.domain and s.name.endswith("^2")):
        if names.isdisjoint(square.name[:-1] + digit for digit in "013"):  # or else the 2 is a label
            yield Formula(build.le(0, square()), f"{square.name}: a square")


def _minimised(p: Grammar) -> Symbol:
    symbol = plain_symbol(p, read_name(p))
    if symbol is None or symbol.sort is not REAL or symbol.random:
        raise p.error("only a declared, deterministic real can be minimised", "Declare it under reals.", 0)
    return symbol


def _trigger(p: Grammar) -> Term:
    return checked(p.apply(0, as_quantity, p.sum()))


def _hint(p: Grammar) -> Term:
    hint = p.statement()
    for part in conjuncts(hint):
        target = part.args[0] if part.op == "eq" else part
        if part.op != "eq" or target.op != "symbol" or any(a.op != "symbol" or a.args for a in target.args):
            raise p.error("a hint gives values to symbols", r"Write t = 1/2, or a_k = \|x_k\|^2 \land q = 1/2.", 0)
    return hint
