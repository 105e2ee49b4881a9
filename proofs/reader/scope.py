"""What the names in a formula stand for."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from proofs.logic.coordinates import dimension
from proofs.logic.draws import Uniform
from proofs.logic.substitution import substitute
from proofs.logic.terms import REAL, Sort, Symbol, Term
from proofs.reader.errors import ReadError
from proofs.reader.macros import Macros
from proofs.reader.size import checked
from proofs.reader.values import Linear, Value, as_sort, symbols_of


class Key(NamedTuple):
    name: str
    mark: str = ""  # "_" or "^" for a sequence; with two indices, the mark of each, the time's last

    def __str__(self) -> str:
        return self.name + {"": "", "__": "_{i,k}", "_^": "_i^k", "^_": "_k^i"}.get(self.mark, self.mark + "k")


@dataclass(frozen=True)
class Abbreviation:
    parameters: tuple[Symbol, ...]  # the indices first
    body: Value

    @property
    def domain(self) -> tuple[Sort, ...]:
        return tuple(p.sort for p in self.parameters)

    @property
    def free(self) -> frozenset[Symbol]:
        return symbols_of(self.body) - set(self.parameters)

    def __call__(self, *arguments: Term) -> Value:
        if not arguments:
            return self.body
        values = dict(zip(self.parameters, arguments, strict=True))
        if isinstance(self.body, Linear):
            return replace(self.body, body=checked(substitute(self.body.body, values)))
        body = self.body if isinstance(self.body, Term) else as_sort(self.body, REAL)
        return checked(substitute(body, values))


class Draw(NamedTuple):
    """A uniformly random integer, or a sequence of which each term is uniform given the past."""

    symbol: Symbol
    low: Term
    high: Term
    source: str

    @property
    def law(self) -> Uniform:
        return Uniform(self.symbol, self.low, self.high)


@dataclass
class Scope:
    names: dict[Key, Symbol | Abbreviation] = field(default_factory=dict)
    classes: dict[Symbol, frozenset[str]] = field(default_factory=dict)  # of each function and operator
    draws: tuple[Draw, ...] = ()
    resolvents: frozenset[Symbol] = frozenset()  # the operators that have one
    explicit: bool = False  # a witness: it has a dimension, and so may use coordinates

    @property
    def dimension(self) -> Symbol:
        for entry in self.names.values():
            if isinstance(entry, Symbol) and entry.role == "dimension":
                return entry
        return dimension()

    @property
    def state(self) -> tuple[object, ...]:
        """Everything here that the reading of a text depends on."""
        return tuple(self.names.items()), tuple(self.classes.items()), self.draws, self.explicit

    def with_symbol(self, symbol: Symbol) -> Scope:
        return replace(self, names={**self.names, Key(symbol.name): symbol})


class Source(NamedTuple):
    """A string of a claim file, with the macros of that file and the key that holds it."""

    text: str
    macros: Macros
    place: str = ""
    assumed: bool = False  # a hypothesis, in which "and" and "where" come to the same

    @property
    def wording(self) -> tuple[object, ...]:
        return self.text, self.assumed, *self.macros.items()


@dataclass
class Notes:
    """What a formula's term no longer shows of how it was written. Each place is an offset into its text."""

    reached: dict[tuple[Symbol, Symbol], int] = field(default_factory=dict)  # a bound variable, and a symbol in reach
    unranged: dict[Symbol, int] = field(default_factory=dict)  # the integers that are bound with no range
    choices: dict[Term, Term] = field(default_factory=dict)  # a membership or an optimum, and the point that it picks


class Reading(NamedTuple):
    term: Term
    source: Source
    notes: Notes

    def error(self, problem: str, hint: str, at: int = 0) -> ReadError:
        error = ReadError(problem, hint, self.source.text, at)
        error.places.append(self.source.place)
        return error
