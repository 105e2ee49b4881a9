"""From what an author types to the parser's tokens: one spelling for each thing, and nothing that is only layout."""

import re
import unicodedata
from functools import lru_cache, partial
from string import ascii_letters, digits

from proofs.logic.alphabet import ACCENTS, GREEK
from proofs.reader import spellings as s
from proofs.reader.errors import ReadError
from proofs.reader.layout import AT_LEAST, CHANCE, COLUMN, ROW, SPACE, SURELY, WIDE, Token, tidied
from proofs.reader.macros import FixedMacros, Macros, Piece, expand, join, peek, split, take_argument
from proofs.reader.size import MAX_FORMULA, MAX_NESTING

QUOTES_HINT = r"Put formulas in single quotes, as in '\frac{1}{2}' (in Python, in a raw string)."

_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t", "\v": "v"}
_CONTROL = re.compile("([\a\b\f\n\r\t\v])([a-zA-Z]*)")
_BARE_WORD = re.compile(
    r"(?<![\\a-zA-Z{_])(exp|log|ln|sqrt|max|min|abs|sin|cos|prox|argmin|sum|sign)\s*(?:\(|\\left|\\\{|_)"
)
_NAME_PREFIXES = tuple(command + "{" for command in (*ACCENTS, *s.FONTS, r"\mathrm"))
_ARRAY = re.compile(r"\\begin\s*\{(array|matrix)\}")
_SCRIPTED = re.compile(r"\\(lim(inf|sup)?|sup|inf|(arg\\?)?(min|max))")
_REASON = re.compile(
    r"\b(by|since|because|using|use|(?<!long )as(?! long)|from|(?<=\w )with|recall|see|cf)\b", re.IGNORECASE
)
_RANGE_WORDS = re.compile(r"\W*(?:\\(?:text|mbox)\w*\{)?\s*(for\b\s*(all|every|each|any)?)?")
# Most of a formula: what is a token whatever stands before or after it.
_PLAIN = {*ascii_letters, *digits, *"+-*/^_()[],<>", *GREEK, r"\le", r"\ge", r"\|", r"\frac", r"\nabla", r"\forall"}

_token = partial(tuple.__new__, Token)  # from a triple, with no call into Python


@lru_cache(maxsize=4096)
def is_name(text: str) -> bool:
    """Whether a token is a letter, perhaps with an accent or in a font."""
    return (len(text) == 1 and text.isascii() and text.isalpha()) or text in GREEK or text.startswith(_NAME_PREFIXES)


def tokenize(text: str, macros: Macros, start: int = 0, end: int | None = None) -> list[Token]:
    if isinstance(macros, FixedMacros):  # an import reads each formula under several declarations
        return list(_remembered(text, macros, start, end))
    return _tokens(text, macros, start, end)


def _tokens(text: str, macros: Macros, start: int, end: int | None) -> list[Token]:
    if len(text) > MAX_FORMULA:
        raise ReadError(f"the formula has more than {MAX_FORMULA} characters", "Name its parts in `define`.", text)
    _refuse_slips(text)
    pieces = expand(split(text, start, end), macros, text)
    if macros or text.count("{") > MAX_NESTING:
        _refuse_deep_braces(pieces, text)
    return tidied(_Scanner(text).scan(pieces))


_remembered = lru_cache(maxsize=2048)(_tokens)


def too_deep(text: str, at: int) -> ReadError:
    return ReadError(f"more than {MAX_NESTING} levels of nesting", "Name inner parts in `define`.", text, at)


def _refuse_deep_braces(pieces: list[Piece], text: str) -> None:
    depth = 0
    for piece in (piece for piece in pieces if piece.text in "{}"):
        depth = max(0, depth + (piece.text == "{") - (piece.text == "}"))
        if depth > MAX_NESTING:
            raise too_deep(text, piece.at)


def _refuse_slips(text: str) -> None:
    for found in _CONTROL.finditer(text):
        command = "\\" + _ESCAPES[found[1]] + found[2]
        # A line may well start with the e of \ne or the u of \nu.
        if found[1] in "\a\b\f\v" or (command in s.COMMANDS and (found[1] != "\n" or len(command) > 3)):
            problem = f"double quotes turned the start of {command} into a control character"
            raise ReadError(problem, QUOTES_HINT, text, found.start())
    if word := _BARE_WORD.search(text):
        command = rf"\operatorname{{{word[1]}}}" if word[1] in ("prox", "argmin", "sign") else rf"\{word[1]}"
        hint = "Write |…|." if word[1] == "abs" else f"Did you mean {command}?"
        raise ReadError(f"{word[1]} without a backslash is a product of letters", hint, text, word.start())


class _Scanner:
    def __init__(self, text: str, depth: int = 0) -> None:
        self.text, self.depth = text, depth
        self.pending: list[Piece] = []
        self.tokens: list[Token] = []
        self.joined = False
        self.cases: list[str] = []  # the environments of the cases that are open: inside them, & and \\ have a meaning

    def scan(self, pieces: list[Piece]) -> list[Token]:
        if pieces and self.depth > MAX_NESTING:
            raise too_deep(self.text, pieces[0].at)
        self.pending = pending = pieces[::-1]
        while pending:
            written, at = piece = pending.pop()
            text = s.SPELLINGS.get(written, written)
            if text in _PLAIN:
                self.tokens.append(_token((text, at, self.joined)))
                self.joined = True
            elif text == " ":
                self.joined = False
            elif text == "&" and (not self.cases or peek(self.pending) == "="):
                self.pause(COLUMN, piece)
            elif text == r"\," and self.in_a_number():
                continue
            elif text in s.SPACES:
                self.pause(SPACE, piece)
            elif text.isspace() or text in s.INVISIBLE:
                self.joined = False
            elif text[0] == "\\":
                self.command(text, piece)
            elif text.isascii():
                self.character(text, piece)
            else:
                self.unicode(piece)
        return self.tokens

    def error(self, problem: str, hint: str, piece: Piece) -> ReadError:
        return ReadError(problem, hint, self.text, piece.at)

    def emit(self, text: str, piece: Piece) -> None:
        if self.joined and (pair := s.PAIRS.get(self.tokens[-1].text + text)):
            self.tokens[-1] = self.tokens[-1]._replace(text=pair)
        else:
            self.tokens.append(_token((text, piece.at, self.joined)))
        self.joined = True

    def in_a_number(self) -> bool:
        """Whether a thin space sets off thousands, as in 10\\,000."""
        following = "".join(p.text for p in self.pending[:-5:-1])
        before = "".join(token.text for token in self.tokens[-2:])
        return self.joined and bool(re.search(r"(?<![_^])\d$", before) and re.match(r"\d{3}(?!\d)", following))

    def pause(self, gap: str, piece: Piece) -> None:
        self.tokens.append(Token(gap, piece.at))
        self.joined = False

    def push(self, *parts: str | list[Piece], at: int) -> None:
        for part in reversed(parts):
            self.pending += [Piece(part, at)] if isinstance(part, str) else reversed(part)

    def argument(self, call: Piece) -> list[Piece]:
        if peek(self.pending) == "*":
            self.pending.pop()
        inner = s.SPELLINGS.get(peek(self.pending), peek(self.pending))
        if inner in ACCENTS or inner in s.FONTS:  # as in \bar\mathbf{x}
            return [self.pending.pop(), *_braced(take_argument(self.pending, call, self.text), call.at)]
        return take_argument(self.pending, call, self.text)

    def scanned(self, pieces: list[Piece]) -> list[str]:
        tokens = _Scanner(self.text, self.depth + 1).scan(pieces)
        return [token.text for token in tokens if token.text not in (SPACE, COLUMN)]

    def character(self, text: str, piece: Piece) -> None:
        tokens = self.tokens
        while text == "}" and tokens and tokens[-1].text == SPACE:
            tokens.pop()
        if text == "}" and len(tokens) > 1 and tokens[-2].text == "{" and _is_single(tokens[-1].text):
            tokens[-2:] = [Token(tokens[-1].text, tokens[-1].at)]  # braces around one name mean nothing
            self.joined = False
        elif text == "{" and peek(self.pending) in s.FONT_SWITCHES:
            self.push(s.FONT_SWITCHES[self.pending.pop().text], "{", at=piece.at)
        else:
            self.emit(text, piece)

    def unicode(self, piece: Piece) -> None:
        for mark, table in (("^", s.RAISED), ("_", s.LOWERED)):
            if piece.text in table:
                run = [piece]
                while self.pending and self.pending[-1].text in table:
                    run.append(self.pending.pop())
                return self.push(mark, "{", [Piece(table[p.text], p.at) for p in run], "}", at=piece.at)
        if piece.text in s.COMBINING and self.tokens:
            letter = self.tokens[-1]
            self.tokens[-1] = letter._replace(text=f"{s.COMBINING[piece.text]}{{{letter.text}}}")
        elif (parts := unicodedata.normalize("NFD", piece.text)) != piece.text:
            self.push(*parts, at=piece.at)
        else:
            self.emit(piece.text, piece)
        return None

    def command(self, text: str, piece: Piece) -> None:
        if text in s.SIZES:
            self.delimiter(s.SIZES[text], piece)
        elif text in ACCENTS or text in s.FONTS:
            self.decorated(text, piece)
        elif text == r"\mathrm":
            self.word(piece)
        elif text in s.BREAKS:
            self.gap(text, piece)
        elif text == r"\xrightarrow":
            self.arrow(piece)
        elif text == r"\tag":
            self.tag(piece)
        elif text in s.DROPPED:
            self.argument(piece)
            self.joined = False
            if text == r"\hspace":
                self.pause(COLUMN, piece)
        elif text in (*s.WRAPPERS, r"\textcolor", r"\underbrace", r"\overbrace"):
            self.wrapper(text, piece)
        elif text in (r"\stackrel", r"\overset", r"\underset"):
            self.annotated(piece)
        elif text in (r"\begin", r"\end"):
            self.environment(text, piece)
        else:
            self.emit(text, piece)

    def delimiter(self, side: str, piece: Piece) -> None:
        if not peek(self.pending):
            raise self.error(f"{piece.text} lacks its bracket", f"Write {piece.text}( or the like.", piece)
        bracket = self.pending.pop()
        text = s.SPELLINGS.get(bracket.text, bracket.text)
        if text != "." and not (text == r"\{" and self.at_array()):
            self.emit(s.SIDED.get((text, side), text), bracket)

    def at_array(self) -> bool:
        """Turn the array that follows a left brace into cases."""
        found = peek(self.pending) and _ARRAY.match(join(self.pending[:-40:-1]))
        if found:
            begin = self.pending.pop()
            for _ in range(2 if found[1] == "array" else 1):  # an array has its columns too
                self.argument(begin)
            self.cases.append(found[1])
            self.emit(r"\begin", begin)
        return bool(found)

    def arrow(self, piece: Piece) -> None:
        """An arrow with `k \\to \\infty` or "a.s." written on it. What it points to runs to the end of the formula."""
        below = take_argument(self.pending, piece, self.text, "[]") if peek(self.pending) == "[" else []
        for note in (below, self.argument(piece)):
            texts = self.scanned(note)
            if texts[-1:] == [r"\infty"] and r"\to" in texts:
                while self.pending and (self.pending[0].text.isspace() or self.pending[0].text in ".,"):
                    del self.pending[0]
                self.pending[:0] = [*reversed(note), Piece(r"\as", piece.at)]
            elif texts not in ([], [SURELY], ["a", ".", "s", "."]):
                raise self.error("this note may change the meaning of the arrow", "Spell the meaning out.", piece)
        self.emit(r"\to", piece)

    def tag(self, piece: Piece) -> None:
        """A label or a reason is dropped. A range is a closing quantifier."""
        pieces = self.argument(piece)
        self.joined = False
        written = "".join(p.text for p in pieces)
        spelled = {s.SPELLINGS.get(p.text, p.text) for p in pieces}
        if _REASON.search(written) or (spelled.isdisjoint((*s.RELATIONS, r"\forall")) and "for " not in written):
            return
        words = _RANGE_WORDS.match(written)
        plain = [p for p in pieces if p.text != "$"]
        if plain[0].text == "(" and plain[-1].text == ")":
            plain = plain[1:-1]
        if words and words[1] and plain[0].text == "f":
            plain = plain[len(words[1].rstrip()) :]
            self.emit(r"\forall" if words[2] else r"\for", piece)
        elif r"\forall" not in spelled and not (words and words[1]):
            self.emit(r"\for", piece)
        self.push(plain, at=piece.at)

    def decorated(self, command: str, piece: Piece) -> None:
        inner = self.scanned(self.argument(piece))
        if len(inner) > 2 and (keyword := s.WORDS.get("".join(inner).lower())):  # as in \mathbf{prox}
            return self.emit(keyword, piece)
        if not inner or not (is_name(inner[0]) or inner[0] in ("0", "1", r"\nabla")):
            raise self.error(f"{piece.text} applies to a letter", f"Write {piece.text}{{x}}.", piece)
        if len(inner) > 1 and (inner[1] not in "_^" or command != r"\mathbf"):
            raise self.error(f"{piece.text} applies to one letter", f"Write {piece.text}{{x}}_k.", piece)
        self.emit(f"{command}{{{inner[0]}}}", piece)
        self.tokens += [Token(text, piece.at, True) for text in inner[1:]]
        return None

    def word(self, piece: Piece) -> None:
        pieces = self.argument(piece)
        if dollars := [n for n, p in enumerate(pieces) if p.text == "$"]:  # as in \text{if $a > 0$}
            start, end = dollars[0], dollars[1] if len(dollars) > 1 else len(pieces)
            before, after = _braced(pieces[:start], piece.at), _braced(pieces[end + 1 :], piece.at)
            return self.push(r"\mathrm", before, pieces[start + 1 : end], r"\mathrm", after, at=piece.at)
        word = "".join(self.scanned(pieces))
        plain = word.lower().strip(",()").replace(r"\arg", "arg").replace("arg\\", "arg")
        if keyword := s.WORDS.get(plain) or s.WORDS.get(plain.rstrip(".")):
            self.emit(keyword, piece)
        elif plain in s.WITH_PROBABILITY:
            self.emit(AT_LEAST if plain.endswith("atleast") else CHANCE, piece)
        elif len(word) == 1:
            self.emit(word, piece)
        elif word:
            self.emit(SURELY if plain in s.ALMOST_SURELY else rf"\mathrm{{{word}}}", piece)
        return None

    def gap(self, text: str, piece: Piece) -> None:
        if text == "\\\\" and self.pending and self.pending[-1].text == "[":
            length = "".join(p.text for p in self.pending[:-12:-1])
            if spacing := re.match(r"\[-?[\d.]+(pt|mm|cm|em|ex)\]", length):
                del self.pending[-spacing.end() :]
        if text == "\\\\" and self.cases:
            self.emit(text, piece)
        else:
            self.pause(ROW if text == "\\\\" else WIDE, piece)

    def wrapper(self, text: str, piece: Piece) -> None:
        if text == r"\textcolor":
            self.argument(piece)
        body = self.argument(piece)
        if peek(self.pending) == {r"\underbrace": "_", r"\overbrace": "^"}.get(text):
            self.argument(self.pending.pop())
        self.push(_braced(body, piece.at), at=piece.at)

    def annotated(self, piece: Piece) -> None:
        """A note over a relation is dropped, unless it may change the relation, as P over an arrow does."""
        note, base = self.argument(piece), self.argument(piece)
        relation = "".join(self.scanned(base))
        written = "".join(p.text for p in note if len(p.text) == 1 and p.text not in "{} ")
        if piece.text == r"\underset" and _SCRIPTED.fullmatch(relation):
            return self.push(base, "_", _braced(note, piece.at), at=piece.at)
        harmless = relation in (*s.ORDERS, *s.CONNECTIVES, r"\preceq", r"\succeq", "=") and written not in ("d", "D")
        if not (harmless or (relation == r"\to" and written in s.ALMOST_SURELY)):
            raise self.error("this note may change the meaning of what it stands on", "Spell the meaning out.", piece)
        return self.push(base, at=piece.at)

    def environment(self, text: str, piece: Piece) -> None:
        name = "".join(p.text for p in self.argument(piece)).rstrip("*")
        if text == r"\begin" and name in ("cases", "dcases"):
            self.cases.append(name)
            self.emit(text, piece)
        elif text == r"\end" and self.cases[-1:] == [name]:
            self.cases.pop()
            self.emit(text, piece)
        elif name in s.DISPLAYS:
            self.pause(COLUMN, piece)
        else:
            raise self.error(f"unknown environment {name}", "Only cases and displays such as align are read.", piece)


@lru_cache(maxsize=4096)
def _is_single(text: str) -> bool:
    return is_name(text) or text in (*s.WORDS.values(), *s.RELATIONS, r"\top", r"\nabla", "*")


def _braced(pieces: list[Piece], at: int) -> list[Piece]:
    return [Piece("{", at), *pieces, Piece("}", at)]
