"""The grammar of formulas, from the loosest connective down to one operand."""

import re
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import TypeVar

from proofs.logic import build
from proofs.logic.convergence import all_of
from proofs.logic.coordinates import BASIS, dimension, unit
from proofs.logic.terms import BOOL, INT, REAL, SCALARS, VECTOR, Sort, SortError, Symbol, Term, lift, make, subterms
from proofs.reader import binders, coordinates, dynamics, ellipses, limits, operators, resolvents, values
from proofs.reader.brackets import BRACKETS
from proofs.reader.errors import ReadError, inside
from proofs.reader.evidence import settled
from proofs.reader.layout import REACHING, SURELY
from proofs.reader.names import Name, find, named_value, read_scripts, restored, unknown
from proofs.reader.parser import Parser, Span
from proofs.reader.relations import implication, relate
from proofs.reader.scope import Key, Reading, Scope, Source
from proofs.reader.sentences import rearrange
from proofs.reader.size import MAX_DIGITS, MAX_NESTING, checked
from proofs.reader.spellings import CONNECTIVES, ORDERS, PROJECTIONS, QUANTIFIERS, RELATIONS
from proofs.reader.tokens import is_name, too_deep
from proofs.reader.values import PI, Extended, Order, Region, Value, VectorLimit, as_quantity, as_sort, is_scalar

T = TypeVar("T")

_STARTERS = {**BRACKETS, **operators.OPERATORS}
_DIGITS = {str(n): lift(n) for n in range(10)}
_TIMES = (r"\cdot", r"\times", "*")
_OPEN_ENDED = (r"\log", r"\exp", r"\mathbb{E}", r"\mathbb{V}")
_RELATIONS = frozenset(RELATIONS)
_BEFORE_A_LITERAL = frozenset((r"\nexists", r"\neg", *QUANTIFIERS))
_AFTER_A_PRODUCT = frozenset((*RELATIONS, *CONNECTIVES, *"+-)]},:;", "", r"\}", r"\rangle", r"\rVert"))
_BEFORE_A_SUM = frozenset((*RELATIONS, *CONNECTIVES, *"+([{,:;&", "", r"\{", r"\langle", r"\lVert", r"\lvert"))


def parse(source: Source, scope: Scope, rule: Callable[["Grammar"], T], start: int = 0, end: int | None = None) -> T:
    """Read all of a string by one rule."""
    with inside(source.place):
        parser = Grammar(source, scope, start, end)
        try:
            result = rule(parser)
        except SortError as error:
            usual = error.hint if isinstance(error, values.MixUpError) else ""
            raise parser.error(str(error), usual or "Check the terms that come before this place.") from None
        except RecursionError:
            raise parser.too_deep() from None
        parser.finish()
        return result


def read(source: Source, scope: Scope) -> Reading:
    return parse(source, scope, lambda p: Reading(p.statement(), source, p.notes))


def read_formula(source: Source, scope: Scope) -> Term:
    """A formula by itself, with no hypothesis to tell the signs of its terms."""
    return settled(read(source, scope).term, ())


class Grammar(Parser):
    depth = 0
    exponent_end = -1  # where the latest exponent ended
    last_sum = last_product = Span(0, 0)  # the latest of each to have a sign or several parts

    def statement(self) -> Term:
        """A whole formula. It may end with its quantifier, as in `a_k \\le 1 \\quad \\forall k \\ge 0`."""
        rearrange(self)
        value = self.members() or self.formula()
        if not values.is_formula(value):
            self.finish()
            raise self.error(
                f"this is {values.describe(value)}, not a formula", r"A formula has a relation, such as \le.", 0
            )
        return self.apply(0, checked, as_sort(restored(value).body, BOOL))

    def members(self) -> Term | None:
        """The whole formula `x, y \\in C` or `L, \\mu > 0`."""
        signs = [text for text in self.words if text in _RELATIONS] if "," in self.words else []
        sign = signs[0] if len(signs) == 1 else ""
        if sign not in (r"\in", *ORDERS) or not is_name(self.peek()):
            return None
        points = [self.sum()]
        while self.accept(","):
            points.append(self.sum())
        are_names = all(isinstance(point, Term) and point.op == "symbol" for point in points)
        if len(points) == 1 or not (are_names or sign == r"\in") or not self.accept(sign):
            self.position = 0
            return None
        region = self.sum()
        return all_of(*(self.apply(0, relate, sign, point, region) for point in points))

    def too_deep(self) -> ReadError:
        return too_deep(self.source.text, self.tokens[self.position].at)

    def nested(self, rule: Callable[[], T]) -> T:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.too_deep()
        result = rule()
        self.depth -= 1
        return result

    def formula(self) -> Value:
        start, left = self.position, self.disjunction()
        arrow = self.accept(r"\implies", r"\impliedby", r"\iff")
        if not arrow:
            return left
        a, b = self.apply(start, as_sort, left, BOOL), self.read(BOOL, self.disjunction)
        if self.peek() in CONNECTIVES:
            raise self.error("two arrows in a row are ambiguous", "Put brackets around one of them.")
        forward, backward = implication(a, b), implication(b, a)
        return {r"\implies": forward, r"\impliedby": backward}.get(arrow) or build.conjunction(forward, backward)

    def disjunction(self) -> Value:
        start, first = self.position, self.literal()
        if self.peek() not in (r"\land", r"\lor"):
            return first
        groups = [[self.apply(start, as_sort, first, BOOL)]]
        while connective := self.accept(r"\land", r"\lor"):
            groups += [[]] if connective == r"\lor" else []
            groups[-1].append(self.read(BOOL, self.literal))
        return build.disjunction(*(build.conjunction(*group) for group in groups))

    def literal(self) -> Value:
        start = self.position
        if self.peek() not in _BEFORE_A_LITERAL:
            value = self.chain()
            return make("surely", self.sorted(start, value, BOOL)) if self.accept(SURELY) else value
        if self.accept(r"\nexists"):
            return build.negation(self.nested(lambda: binders.quantified(self, "exists")))
        if self.accept(r"\neg"):
            return build.negation(self.read(BOOL, lambda: self.nested(self.literal)))
        return self.nested(lambda: binders.quantified(self, self.take()[1:]))

    def chain(self) -> Value:
        left = self.sum()
        links: list[Term] = []
        while self.peek() in _RELATIONS:
            at, sign, right = self.position, self.take(), self.sum()
            if sign == r"\to" or (isinstance(right, Order) and sign in ("=", r"\in")):
                if links or self.peek() in RELATIONS:
                    raise self.error("a limit or an order of growth cannot be part of a chain", "State it alone.", at)
                return self.asymptotic(self.apply(at, as_quantity, left), right, at)
            if sign == r"\ne" == self.peek():
                raise self.error("this may or may not say that the two ends differ", r"Join each pair with \land.", at)
            links.append(self.apply(at, relate, sign, left, right))
            self.note_choice(sign, left, right, links[-1])
            left = right
        return all_of(*links) if len(links) > 1 else links[0] if links else left

    def note_choice(self, sign: str, left: Value, right: Value, relation: Term) -> None:
        if isinstance(left, Term) and isinstance(right, Term):
            return
        for point, source in ((left, right), (right, left)):
            is_choice = isinstance(source, Extended | VectorLimit) and sign == "="
            is_choice |= isinstance(source, Region) and bool(source.only or (sign == r"\in" and source.sort is VECTOR))
            if is_choice and sign != r"\notin" and isinstance(point, Term) and point.op == "symbol":
                self.notes.choices[relation] = point

    def asymptotic(self, left: Term, right: Value, at: int) -> Term:
        if isinstance(right, Order) and right.centre is not None:
            left = self.apply(at, build.add, left, -right.centre)
        index = self.growing(left, right, at)
        with self.local():
            self.bound += (index,)
            self.note_reach(left.free | (right.bound.free if isinstance(right, Order) else set()), at)
        if isinstance(right, Order) and self.tokens[at].text != r"\to":
            return self.apply(at, limits.grows_as, index, left, right)
        if isinstance(right, Term) and index in right.free:
            raise self.error(f"the limit depends on {index.name}", r"Write a_k - b_k \to 0.", at)
        return self.apply(at, relate, "=", limits.limit(index, left), right)

    def growing(self, left: Term, right: Value, at: int) -> Symbol:
        """The variable that tends to infinity: the one that is named, or the only integer that can."""
        if self.accept(r"\as"):
            with self.local():
                return binders.tending(self)
        free = left.free | right.bound.free if isinstance(right, Order) else left.free
        counters = [s for s in free if s.sort is INT and not s.domain and s.role != "dimension"]
        candidates = [s for s in counters if s not in self.bound]
        indices = {s for t in subterms(left) if t.op == "symbol" and t.args for s in t.args[-1].free}
        rivalled = len(counters) > 1 and indices.isdisjoint(candidates)  # as in ∀k: aₖ = O(n/k)
        if len(candidates) != 1 or candidates[0].random or rivalled:
            raise self.error("it is not clear which index grows", r"End with \text{ as } k \to \infty.", at)
        return candidates[0]

    def sum(self) -> Value:
        start, typical = self.position, self.product()
        summands = [typical]
        while (sign := self.peek()) in ("+", "-"):
            if sign == "+" and self.peek(1) == r"\dots" and self.peek(2) == "+":
                summands = self.dotted_sum(summands)
                continue
            at, self.position = self.position, self.position + 1
            value = self.product()
            if isinstance(value, Order) and sign == "+" and value.centre is None:
                centre = self.apply(start, as_quantity, self.apply(start, values.total, summands))
                return replace(value, centre=centre)
            self.apply(at, values.check_addition, typical, value)
            typical = value if typical is build.ZERO else typical
            summands.append(value if sign == "+" else self.apply(at, values.negative, value))
        if len(summands) == 1:
            return summands[0]
        self.last_sum = Span(start, self.position)
        return self.apply(start, values.total, summands)

    def dotted_sum(self, summands: list[Value]) -> list[Value]:
        """In a₀ + a₁ + … + aₙ the terms before the dots are the first of the sum."""
        start, self.position = self.position, self.position + 3
        last = self.apply(start, as_quantity, self.product())
        return self.apply(start, ellipses.summed, [self.apply(start, as_quantity, s) for s in summands], last)

    def product(self) -> Value:
        start = self.position
        if sign := self.accept("+", "-"):
            value = self.nested(self.product)
            self.last_sum = Span(start, self.position)
            return value if sign == "+" else self.apply(start, values.negative, value)
        first, first_end = self.factor(), self.position
        if self.peek() in _AFTER_A_PRODUCT:
            return first
        product = values.Product(first)
        while self.peek() not in _AFTER_A_PRODUCT:
            at = self.position
            if self.accept("/"):
                top = self.apply(at, product.value)
                product = values.Product(self.apply(at, values.quotient, top, self.signed_factor()))
                if self.continues(product):
                    raise self.error("a/bc is ambiguous", r"Write \frac{a}{b c} or \frac{a}{b} c.")
            elif self.accept(r"\odot"):
                left, right = self.apply(at, product.value), self.product()
                product = values.Product(self.apply(at, coordinates.product, left, right, self.scope.dimension))
            elif times := self.accept(*_TIMES):
                product.dotted = times == r"\cdot"
                self.apply(at, product.times, self.signed_factor())
            elif self.continues(product):
                self.refuse_doubtful_product(start)
                self.apply(at, product.times, self.factor())
            else:
                break
        if self.position != first_end:
            self.last_product = Span(start, self.position)
        return self.apply(start, product.value)

    def factors(self) -> list[tuple[Value, int]]:
        found = [(self.signed_factor(), self.position)]
        while self.accept("/", r"\odot", *_TIMES) or self.at_factor():
            found.append((self.signed_factor(), self.position))
        return found

    def signed_factor(self) -> Value:
        start = self.position
        return self.apply(start, values.negative, self.factor()) if self.accept("-") else self.factor()

    def at_factor(self) -> bool:
        return (text := self.peek()) != self.bar and _starts_factor(text)

    def continues(self, product: values.Product) -> bool:
        """Whether another factor follows. Inside a norm, a bar after a real opens another norm."""
        if self.peek() == self.bar == r"\|":
            return product.rest is None and not self.scope.explicit and _starts_factor(self.peek(1))
        return self.at_factor()

    def refuse_doubtful_product(self, start: int) -> None:
        before, token = self.tokens[self.position - 1], self.tokens[self.position]
        if before.text not in _DIGITS and token.text != "|":
            return
        scripted = self.position > 1 and self.tokens[self.position - 2].text in ("^", "_")
        if token.text in _DIGITS and before.text in _DIGITS and (token.joined or not scripted):
            raise self.error("two numbers in a row", r"Put a long script in braces, as in x_{10}, or write \cdot.")
        if token.text == r"\frac" and before.text in _DIGITS and not scripted and self.at_proper_fraction():
            raise self.error(
                "this may be a mixed number or a product", r"Write 2 + \frac{2}{3} or 2 \cdot \frac{2}{3}."
            )
        if token.text == "|" and self.peek(1) in ("+", "-") and "|" in self.texts(Span(start, self.position)):
            raise self.error("it is not clear how these bars pair up", r"Write \lvert and \rvert.")
        if before.text in _DIGITS and token.joined and re.match(r"[eE][-+]?\d", self.source.text[token.at :]):
            raise self.error("scientific notation is ambiguous here", r"Write 2 \cdot 10^{-3}.")

    def at_proper_fraction(self) -> bool:
        twin = self.ahead()
        twin.take()
        top, bottom = ("".join(self.texts(twin.argument())) for _ in range(2))
        return top.isdecimal() and bottom.isdecimal() and (len(top), top) < (len(bottom), bottom)

    def factor(self) -> Value:
        value = self.nested(self.primary)
        while self.peek() == "^":
            if self.position == self.exponent_end:
                raise self.error("a double superscript is ambiguous", "Write a^{b^c} or (a^b)^c.")
            self.take()
            value = self.raised(value, self.argument())
        return value

    def term_in(self, span: Span, sort: Sort) -> Term:
        """Most scripts are one digit, which needs no descent."""
        is_short = span.end == span.start + 1 and sort in SCALARS and self.depth < MAX_NESTING
        return (is_short and _DIGITS.get(self.words[span.start])) or super().term_in(span, sort)

    def raised(self, base: Value, exponent: Span) -> Value:
        texts = self.texts(exponent)
        if texts == [r"\top"] or (texts == ["T"] and not is_scalar(base)):
            named = self.scope.names.get(Key("T"))
            if texts == ["T"] and values.is_matrix(base) and named and not named.domain:
                raise self.error("this may be a power or a transpose", r"Write ^\top.", exponent.start)
            result = self.apply(exponent.start, values.transpose, base)
        elif texts == ["+"]:
            result = build.maximum(self.apply(exponent.start, as_sort, base, REAL), 0)
        else:
            result = self.apply(exponent.start, values.power, base, self.term_in(exponent, REAL))
        self.exponent_end = self.position
        return result

    def primary(self) -> Value:
        start, text = self.position, self.peek()
        if text in _DIGITS or (text == "." and self.at_decimal_point()):
            return self.number()
        if text in _STARTERS:
            self.position += 1
            mapped = resolvents.shifted_identity(self, start) if text == "(" else None
            return _STARTERS[text](self, start) if mapped is None else mapped
        if text == "{":
            return self.group()
        if not is_name(text):
            raise self.unexpected("a term")
        self.position += 1
        name = read_scripts(self, Name(start, text))
        found = None if text == BASIS.name and self.has_basis() else find(self, name)
        if found and found.exponent and self.texts(found.exponent) in (["*"], ["+"]):
            found = None  # x^* and x^+ are names, never powers
        return named_value(self, name, found) if found else self.customary(name)

    def has_basis(self) -> bool:
        """Whether a bold e is a unit vector. In a claim with no dimension it may be a declared e, printed in bold."""
        return self.scope.dimension is not dimension() and not any(key.name == BASIS.name for key in self.scope.names)

    def at_decimal_point(self) -> bool:
        return self.peek() == "." and self.peek(1) in _DIGITS and self.tokens[self.position + 1].joined

    def number(self) -> Term:
        start, digits = self.position, self.take()
        while self.peek() and self.tokens[self.position].joined:
            point = "." not in digits and self.at_decimal_point()
            if not (point or self.peek() in _DIGITS):
                break
            digits += self.take()
        if len(digits) > MAX_DIGITS:
            raise self.error(f"a number has at most {MAX_DIGITS} digits", "Use a symbol in its place.", start)
        return lift(Fraction(digits) if "." in digits else int(digits))

    def group(self) -> Value:
        """Braces are not printed, so they may not change how the printed formula reads."""
        start, span = self.position, self.argument()
        value = self.within(span, self.over)
        alone = self.tokens[start - 1].text in _BEFORE_A_SUM and not self.at_factor()
        is_term = not (alone and self.peek() not in ("^", "/", *_TIMES))
        open_ended = self.tokens[span.start].text in _OPEN_ENDED and self.tokens[span.end - 1].text not in (")", "]")
        several = span == self.last_product or open_ended or self.tokens[span.start].text in REACHING
        if (span == self.last_sum and is_term) or (several and self.peek() == "^"):
            raise self.error("these braces group terms, but are not printed", "Use round brackets.", start)
        return value

    def over(self) -> Value:
        """The inside of a group, which may be TeX's own fraction."""
        start, value = self.position, self.formula()
        return self.apply(start, values.quotient, value, self.sum()) if self.accept(r"\over") else value

    def customary(self, name: Name) -> Value:
        """The letters that have a usual meaning when they are not declared."""
        base, start = name.base, name.position
        if base == "e" and not (name.sub or name.primes):
            self.exponent_end = self.position if name.sup else -1
            return build.exp(self.term_in(name.sup, REAL) if name.sup else 1)
        if name.sub and not name.primes and (base == BASIS.name or (base == "e" and self.has_basis())):
            axis = unit(self.term_in(name.sub, INT), self.scope.dimension)
            return self.raised(axis, name.sup) if name.sup else axis
        if base == dimension().name and not (name.sub or name.primes):
            return self.raised(self.scope.dimension(), name.sup) if name.sup else self.scope.dimension()
        bare = not (name.sup or name.primes) and (not name.sub or self.texts(name.sub) in (["d"], ["n"]))
        if base in ("I", r"\mathbf{I}", r"\mathrm{Id}") and bare:
            return values.IDENTITY
        if base == r"\pi" and not (name.sub or name.primes):
            return self.raised(PI(), name.sup) if name.sup else PI()
        if base in ("E", r"\mathbf{E}") and self.peek() in ("[", r"\|", r"\lVert", r"\langle"):
            return self.restarted(start, operators.expectation)
        if base in ("P", r"\mathbf{P}") and not (name.sub or name.sup or name.primes) and self.peek() in ("(", "["):
            return self.restarted(start, operators.OPERATORS[r"\mathbb{P}"])
        if base == r"\Sigma" and name.sub and name.sup:
            return self.restarted(start, operators.OPERATORS[r"\sum"])
        if base in ("O", "o", r"\mathcal{O}") and self.peek() == "(":
            return self.restarted(start, operators.order)
        if base in PROJECTIONS and name.sub and self.peek() in ("(", "[", r"\{"):
            return self.restarted(start, resolvents.projection)
        if base in ("J", r"\mathrm{J}", r"\mathcal{J}") and name.sub and self.peek() in ("(", "[", r"\{"):
            return self.restarted(start, resolvents.resolvent)
        if base == "D" and not (name.sub or name.sup or name.primes) and dynamics.at_map(self):
            return dynamics.jacobian(self, start)
        if base == r"\rho" and not (name.sub or name.sup or name.primes) and self.peek() == "(":
            return dynamics.radius(self, start)
        if base in ("C", r"\mathcal{C}") and name.sup and self.texts(name.sup) == ["1"] and self.peek() == "(":
            return dynamics.smoothness(self, start)
        raise unknown(self, name)

    def restarted(self, start: int, rule: Callable[[Parser, int], Value]) -> Value:
        self.position = start + 1
        return rule(self, start)


def _starts_factor(text: str) -> bool:
    return text in _STARTERS or text in _DIGITS or text == "{" or is_name(text)
