"""Terms evaluated on small concrete instances, in exact rationals. It shares only the terms' syntax with the kernel.

A sample path is three tosses of a biased coin. E_k has seen the tosses numbered below k, and never sees the last.
A quantifier over infinitely many values is only ever refuted (∀) or confirmed (∃), by a sample.
"""

import operator
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product
from math import floor, isqrt, prod
from random import Random
from typing import Any, TypeAlias

from proofs.kernel.theorem import Theorem, premises
from proofs.logic.terms import BOOL, INT, LINEAR, MATRIX, RELATIONS, VECTOR, Sort, Symbol, Term

Value: TypeAlias = Any  # a Fraction or a truth value; a tuple of them for a vector; a tuple of rows for a matrix
Path: TypeAlias = tuple[int, ...]
Scope: TypeAlias = Mapping[Symbol, Value]

TIMED = 2  # tosses 0 and 1 are seen in time
PATHS = list(product((0, 1), repeat=TIMED + 1))
WEIGHTS = {path: prod(Fraction(1 + toss, 3) for toss in path) for path in PATHS}
REALS = [Fraction(n) for n in ("0", "1", "1", "2", "1/2", "1/3", "3", "3/2", "-1", "-1/2", "-2")]
INTEGERS = [Fraction(n) for n in (0, 1, 1, 2, 2, 3, -1)]
SAMPLES = 3  # of a quantified variable
FOLDS: dict[str, Callable[..., Value]] = {"product": prod, "least": min, "greatest": max}


class UnknownError(Exception):
    """The value is irrational, a limit, too large, or left open by the semantics."""


def dot(u: Value, v: Value) -> Value:
    return sum(map(operator.mul, u, v))


def total(values: Sequence[Value]) -> Value:
    return tuple(map(sum, zip(*values, strict=True))) if isinstance(values[0], tuple) else sum(values)


def times(values: Sequence[Value]) -> Value:
    scale = prod((v for v in values if not isinstance(v, tuple)), start=Fraction(1))
    return next((tuple(scale * x for x in v) for v in values if isinstance(v, tuple)), scale)


def root(a: Fraction) -> Fraction:
    result = Fraction(isqrt(abs(a.numerator)), isqrt(a.denominator))
    if result * result != a:
        raise UnknownError
    return result


def seen(path: Path, time: Fraction) -> Path:
    return path[: min(max(int(time), 0), TIMED)]


class World:
    """Values are drawn as they are needed."""

    def __init__(self, seed: int) -> None:
        self.chance, self.dimension = Random(seed), 1 + seed % 2
        self.table: dict[Hashable, Value] = {}
        self.known: dict[Hashable, Value] = {}

    def draw(self, sort: Sort) -> Value:
        if sort is VECTOR:
            return tuple(self.chance.choice(REALS) for _ in range(self.dimension))
        if sort is LINEAR:
            return tuple(self.draw(VECTOR) for _ in range(self.dimension))
        if sort is MATRIX:
            rows = self.draw(LINEAR)
            return tuple(tuple(rows[min(i, j)][max(i, j)] for j in range(len(rows))) for i in range(len(rows)))
        if sort is BOOL:
            return self.chance.choice((False, True))
        return self.chance.choice(INTEGERS if sort is INT else REALS)

    def cell(self, symbol: Symbol, args: tuple[Value, ...], path: Path) -> Hashable:
        """Where a symbol's value is kept: paths that cannot be told apart when it is known share one."""
        indexed = symbol.domain in ((INT,), (INT, INT))  # the last index is the time
        if not symbol.random or (indexed and symbol.start is not None and args[-1] <= symbol.start):
            return symbol, args, ()
        return symbol, args, seen(path, args[-1] + symbol.lag) if indexed and symbol.lag is not None else path

    def look_up(self, cell: Hashable, sort: Sort) -> Value:
        if cell not in self.table:
            self.table[cell] = self.draw(sort)
        return self.table[cell]

    def cubic(self, f: Symbol, x: Value) -> tuple[Value, Value]:
        """The value and gradient of a function that has one: a separable cubic."""
        a, b, c = (self.look_up((f, n), VECTOR) for n in range(3))
        value = dot(a, x) + dot(b, [t**2 for t in x]) + c[0] * x[0] ** 3 / 8
        return value, tuple(a[n] + 2 * b[n] * t + (n == 0) * 3 * c[0] * t**2 / 8 for n, t in enumerate(x))

    def value(self, term: Term, path: Path, scope: Scope) -> Value:
        if term.op == "number":
            return term.value
        key = term, path if term.random else (), *((s, v) for s, v in scope.items() if s in term.free)
        if key not in self.known:
            self.known[key] = self.compute(term, path, scope)
        return self.known[key]

    def compute(self, term: Term, path: Path, scope: Scope) -> Value:
        match term.op, term.args:
            case "symbol", () if term.symbol in scope:
                return scope[term.symbol]
            case "guarded", (_, inside):
                return self.value(inside, path, scope)
            case "if", (condition, a, b):
                for truth, branch in ((True, a), (False, b)):
                    if self.is_(truth, condition, path, scope):
                        return self.value(branch, path, scope)
                raise UnknownError
            case "expectation", (*time, body):
                past = seen(path, self.value(time[0], path, scope)) if time else ()
                alike = [other for other in PATHS if other[: len(past)] == past]
                mass = sum(WEIGHTS[other] for other in alike)
                return total([times([WEIGHTS[other] / mass, self.value(body, other, scope)]) for other in alike])
            case "sum" | "product" | "least" | "greatest", (low, high, body):
                indices = range(int(self.value(low, path, scope)), int(self.value(high, path, scope)) + 1)
                if len(indices) > 30 or (not indices and term.op in ("least", "greatest")):
                    raise UnknownError
                parts = [self.value(body, path, {**scope, term.symbol: Fraction(n)}) for n in indices]
                zero = (Fraction(0),) * self.dimension if term.sort is VECTOR else Fraction(0)
                return total([zero, *parts]) if term.op == "sum" else Fraction(FOLDS[term.op](parts))
            case "power", (base, n) if base.op == "norm" and n.op == "number" and n.value > 0 and n.value % 2 == 0:
                return dot(v := self.value(base.body, path, scope), v) ** int(n.value / 2)
            case "limit", _:
                raise UnknownError
        return self.operate(term, tuple(self.value(a, path, scope) for a in term.args), path)

    def operate(self, term: Term, args: tuple[Value, ...], path: Path) -> Value:
        match term.op, args:
            case "symbol" | "gradient", (x,) if term.symbol.role == "C1":
                return self.cubic(term.symbol, x)[term.op == "gradient"]
            case "symbol", _:
                return self.look_up(self.cell(term.symbol, args, path), term.sort)
            case "zero", _:
                return (Fraction(0),) * self.dimension
            case "add" | "mul", _:
                return total(args) if term.op == "add" else times(args)
            case "inverse", (a,):
                return 1 / a if a else a
            case "power", (a, n) if abs(n) < 50:
                return a ** int(n) if a or n >= 0 else a
            case "real_power", (a, p) if a > 0 and p.denominator <= 2 and abs(p) < 50:
                return (a if p.denominator == 1 else root(a)) ** p.numerator
            case "sqrt", (a,):
                return root(a)
            case ("exp", (0,)) | ("log", (1,)):
                return Fraction(term.op == "exp")
            case "floor", (a,):
                return Fraction(floor(a))
            case "abs", (a,):
                return abs(a)
            case "max" | "min", _:
                return max(args) if term.op == "max" else min(args)
            case "transpose", (matrix,):
                return tuple(zip(*matrix, strict=True))
            case "inner", (u, v):
                return dot(u, v)
            case "norm", (v,):
                return root(dot(v, v))
            case "apply", (matrix, v):
                return tuple(dot(row, v) for row in matrix)
        raise UnknownError

    def is_(self, truth: bool, formula: Term, path: Path, scope: Scope) -> bool:
        """Whether the formula certainly has this truth value."""
        op, args = formula.op, formula.args
        if op in ("and", "or"):
            return (all if truth == (op == "and") else any)(self.is_(truth, a, path, scope) for a in args)
        if op == "implies":
            cases = zip((not truth, truth), args, strict=True)
            return (any if truth else all)(self.is_(wanted, a, path, scope) for wanted, a in cases)
        if op == "not":
            return self.is_(not truth, args[0], path, scope)
        if op == "surely":
            return (all if truth else any)(self.is_(truth, args[0], other, scope) for other in PATHS)
        if op in ("forall", "exists") and truth == (op == "exists"):
            values = dict.fromkeys(self.look_up((formula, n), formula.symbol.sort) for n in range(SAMPLES))
            return any(self.is_(truth, args[0], path, {**scope, formula.symbol: v}) for v in values)
        try:
            if op in RELATIONS:
                return bool(getattr(operator, op)(*(self.value(a, path, scope) for a in args)) == truth)
            return op == "symbol" and self.value(formula, path, scope) == truth
        except UnknownError:
            return False

    def steer(self, formula: Term) -> None:
        """Meet an equation `symbol = term`, if the symbol has no value yet."""
        if formula.op in ("and", "surely"):
            for part in formula.args:
                self.steer(part)
        elif formula.op == "eq" and (left := formula.args[0]).op == "symbol":
            for path in PATHS if formula.random else PATHS[:1]:
                try:
                    *args, value = (self.value(t, path, {}) for t in (*left.args, formula.args[1]))
                except UnknownError:
                    return
                if left.sort is not INT or value.denominator == 1:
                    self.table.setdefault(self.cell(left.symbol, tuple(args), path), value)


def trial(hypotheses: Iterable[Term], conclusion: Term, seed: int, everywhere: bool = False) -> bool | None:
    """False if a path of the world meets the hypotheses and breaks the conclusion; None if none surely meets them.

    With `everywhere`, the hypotheses must hold on every path.
    """
    world, hypotheses = World(seed), sorted(hypotheses, key=lambda h: (h.op != "eq", h.key))
    for hypothesis in hypotheses:
        world.steer(hypothesis)
    paths = PATHS if any(f.random for f in (*hypotheses, conclusion)) else PATHS[:1]
    meeting = (all(world.is_(True, h, path, {}) for h in hypotheses) for path in paths)
    met = paths * all(meeting) if everywhere else [path for path, ok in zip(paths, meeting, strict=True) if ok]
    return not any(world.is_(False, conclusion, path, {}) for path in met) if met else None


def trials(theorem: Theorem, worlds: int) -> Iterator[bool | None]:
    """The theorem under its hypotheses; and, since those are often quantified, its last step under its premises."""
    used = premises(theorem.arguments)
    nearby = {t.conclusion for t in used} | theorem.hypotheses.difference(*(t.hypotheses for t in used))
    nearby |= {h for h in theorem.hypotheses if h.op == "ne"}  # a premise may need the same divisor as the step
    for seed in range(worlds):
        yield trial(theorem.hypotheses, theorem.conclusion, seed)
        if used and theorem.rule not in ("generalise", "instantiate"):  # these go from all values to all values
            yield trial(nearby, theorem.conclusion, seed, everywhere=True)
