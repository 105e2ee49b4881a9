"""The state of one formula's parse. The grammar is in `grammar.py` and the modules that it draws on."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import partial
from typing import NamedTuple, Self, TypeVar

from proofs.logic.terms import Sort, SortError, Symbol, Term
from proofs.reader.errors import ReadError, nearest
from proofs.reader.layout import Token
from proofs.reader.scope import Notes, Scope, Source
from proofs.reader.spellings import COMMANDS
from proofs.reader.tokens import is_name, tokenize
from proofs.reader.values import MixUpError, Value, as_sort

T = TypeVar("T")

SORT_HINT = "Check the brackets, and how each symbol here is declared."
_ADVICE = {
    ",": r"Join formulas with \land, or give each a string of its own. A range is \forall k \ge 0.",
    r"\quad": r"A wide gap or a new line stands between two terms. Put \land or \cdot there.",
    r"\for": r"Put the range in front: \forall k \ge 0: ….",
    r"\if": r"Put the condition in front: P \implies …, or \forall k \ge 0: ….",
    r"\leftarrow": r"Give the new value a name of its own: x_{k+1} = ….",
    "<": r"An inner product is \langle u, v \rangle.",
    r"\mid": r"To condition on the past, write \mathbb{E}_k[…].",
    r"\dots": r"Write the terms with \sum or \prod.",
    "_": "Only a declared sequence takes an index.",
    "'": "Only a function in `define` has a derivative.",
    "%": "A formula has no comments.",
}


class Span(NamedTuple):
    """Token positions."""

    start: int
    end: int


_span = partial(tuple.__new__, Span)  # from a pair, with no call into Python


class Parser(ABC):
    def __init__(self, source: Source, scope: Scope, start: int = 0, end: int | None = None) -> None:
        self.source, self.scope = source, scope
        self.position = 0
        self.load(tokenize(source.text, source.macros, start, end), len(source.text[:end].rstrip()))
        self.bound: tuple[Symbol, ...] = ()
        self.parameters: tuple[Symbol, ...] = ()  # of the abbreviation that is being defined
        self.bar = ""  # the bar that would close the innermost bracket
        self.colon_is_guessed = False  # so a quantifier's conditions may be formulas that follow it
        self.notes = Notes()
        self.previews: dict[object, int] = {}  # how far a binder reaches, so that it is looked ahead for only once

    def load(self, tokens: list[Token], length: int) -> None:
        """Take the tokens to read. An empty one stands for the end of the text."""
        self.end = len(tokens)
        self.tokens = [*tokens, Token("", length)]
        self.words = tuple([token.text for token in self.tokens])

    @abstractmethod
    def formula(self) -> Value:
        """Anything, up to a bracket or a comma."""

    @abstractmethod
    def sum(self) -> Value:
        """Up to a relation."""

    @abstractmethod
    def product(self) -> Value:
        """Up to a plus or a minus."""

    @abstractmethod
    def factor(self) -> Value:
        """One operand, with its exponent."""

    @abstractmethod
    def raised(self, base: Value, exponent: Span) -> Value:
        """A power or a transpose."""

    @abstractmethod
    def at_factor(self) -> bool:
        """Whether an operand starts here."""

    @abstractmethod
    def factors(self) -> list[tuple[Value, int]]:
        """The factors of a product, each with the position after it."""

    def ahead(self) -> Self:
        """A parser that reads on from here, and leaves no trace in this one."""
        twin = copy(self)
        twin.notes = Notes()
        return twin

    def note_reach(self, symbols: Iterable[Symbol], position: int) -> None:
        for symbol in symbols:
            if symbol not in self.bound:
                for variable in self.bound:
                    self.notes.reached.setdefault((variable, symbol), self.tokens[position].at)

    def peek(self, ahead: int = 0) -> str:
        return self.words[at] if (at := self.position + ahead) < self.end else ""

    def take(self) -> str:
        if self.position >= self.end:
            return ""
        self.position += 1
        return self.words[self.position - 1]

    def accept(self, *texts: str) -> str:
        if self.position < self.end and (text := self.words[self.position]) in texts:
            self.position += 1
            return text
        return ""

    def expect(self, *texts: str, hint: str = "") -> str:
        if self.peek() not in texts:
            raise self.unexpected(texts[0], hint)
        return self.take()

    def finish(self) -> None:
        if self.peek():
            raise self.unexpected()

    def texts(self, span: Span) -> list[str]:
        return list(self.words[span.start : span.end])

    def error(self, problem: str, hint: str, position: int | None = None) -> ReadError:
        token = self.tokens[self.position if position is None else position]
        return ReadError(problem, hint, self.source.text, token.at)

    def unexpected(self, wanted: str = "", hint: str = "") -> ReadError:
        found = self.peek()
        if found[:1] == "\\" and found[1:].isalpha() and found not in COMMANDS and not is_name(found):
            known = (*COMMANDS, *self.source.macros)
            return self.error(f"unknown macro {found}", nearest(found, known, "Define your own under [macros]."))
        problem = f"expected {wanted}, but found {found or 'the end'}" if wanted else f"unexpected {found}"
        return self.error(problem, hint or _ADVICE.get(found, "Look for a missing bracket, operator or term."))

    def apply(self, position: int, operation: Callable[..., T], *arguments: object) -> T:
        """Run an operation on terms; if it refuses them, blame the token at `position`."""
        try:
            return operation(*arguments)
        except SortError as error:
            hint = "Use a smaller term, or a symbol in its place." if "the limit of" in str(error) else SORT_HINT
            usual = error.hint if isinstance(error, MixUpError) else ""
            raise self.error(str(error), usual or hint, position) from None

    def read(self, sort: Sort, rule: Callable[[], Value] | None = None) -> Term:
        return self.sorted(self.position, (rule or self.sum)(), sort)

    def sorted(self, position: int, value: Value, sort: Sort) -> Term:
        """The value as a term of this sort; if it is none, blame the token at `position`."""
        return value if type(value) is Term and value.sort is sort else self.apply(position, as_sort, value, sort)

    def argument(self) -> Span:
        """Skip one of TeX's arguments: a group in braces, or one token."""
        start, first, depth = self.position, self.peek(), 0
        if first in ("", "}", "^", "_"):
            raise self.unexpected("an argument")
        if first != "{":
            self.position += 1
            return _span((start, start + 1))
        for at in range(start, self.end):
            text = self.words[at]
            depth += (text == "{") - (text == "}")
            if depth == 0:
                self.position = at + 1
                return _span((start + 1, at))
        self.position = self.end
        raise self.error("this { is never closed", "Add the missing }.", start)

    def within(self, span: Span, rule: Callable[[], T]) -> T:
        """Read all of a span that has been skipped."""
        saved = self.position, self.end, self.bar
        self.position, self.end, self.bar = span.start, span.end, ""
        result = rule()
        if self.position < self.end:
            raise self.unexpected()
        self.position, self.end, self.bar = saved
        return result

    def term_in(self, span: Span, sort: Sort) -> Term:
        return self.within(span, partial(self.read, sort))

    def enclosed(self, rule: Callable[[], T], *closers: str) -> T:
        """Read up to a closing bracket, and take it."""
        saved, self.bar = self.bar, closers[0]
        result = rule()
        self.expect(*closers)
        self.bar = saved
        return result

    def listed(self, *closers: str) -> list[Value]:
        return self.enclosed(self._items, *closers)

    def _items(self) -> list[Value]:
        values = [self.formula()]
        while self.accept(",", ";"):
            values.append(self.formula())
        return values

    @contextmanager
    def local(self) -> Iterator[None]:
        """What is bound inside ends with the block."""
        saved = self.scope, self.bound
        yield
        self.scope, self.bound = saved
