"""A display as the formulas that it holds, and a chain as its links."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from proofs.reader.spellings import DISPLAYS, RELATIONS, SPELLINGS

GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_LAYOUT = re.compile(
    rf"\\(?:label|tag\*?|(?:short)?intertext|[hv]space\*?)\s*{GROUP}"
    r"|\\(?:nonumber|notag|qedhere|numberthis|displaybreak)(?![a-zA-Z])"
    rf"|\\begin\{{alignedat\}}{GROUP}|\\(?:begin|end)\{{(?:{'|'.join(DISPLAYS)}|alignedat)\*?\}}(?:\[[tbc]\])?"
    r"|(?<=\\\\)\[-?[\d.]+[a-z]{2}\]"
)
_NOTED = re.compile(
    rf"\\(?:stackrel|overset|underset)\s*(?:{GROUP}|\\[a-zA-Z]+|\S)\s*(?:\{{([^{{}}]*)\}}|(\\[a-zA-Z]+|\S))"
)
_SPACE = r"(?:\s|&|~|\\[,;:! ]|\\q?quad(?![a-zA-Z]))"
# A full stop after one of these is a bracket that is not printed.
UNSIZED = r"(?<!\\right)(?<!\\left)(?<!\\[bB]ig)(?<!\\[bB]ig[glr])(?<!\\[bB]igg[lr])"
_EDGES = re.compile(rf"^{_SPACE}+|(?:{_SPACE}|(?=[.,;:]){UNSIZED}(?<!\\).)+$")
_WORDS = rf"\\(?:text\w*|mbox)\s*{GROUP}"
# A reason at the end of a line: "\quad \text{(by convexity)}" or "&& \text{by \eqref{…}}".
_NUMBER = r"\w{1,2}(?:\.\d+)+[a-z]?|\d+|\*|\\star"
_EXPLAINING = r"[(\[]|(?i:by|since|using|from|because|due|as(?!.*\\(?:to|rightarrow)))\b"
_REASON = re.compile(
    rf"(?:&|\\q?quad){_SPACE}*(?:\(\s*(?:{_WORDS}[^()]*|{_NUMBER})\)|\\(?:text\w*|mbox)\s*\{{\s*(?:{_EXPLAINING}).*"
    rf"|\(?\\because.*|(?!\\text\w*\s*\{{\s*(?:a\.s|almost)){_WORDS}){_SPACE}*[.,]?\s*$"
)
# "\beta > 0", "y \in C" or "c = 1 - t" beside a formula says for what it holds.
_SIDE = re.compile(
    r"(\\?[a-zA-Z]+)(?:\s*,\s*\\?[a-zA-Z]+)*\s*(?:(?:>|\\geq?|\\in)(?![a-z])(?!.*\\partial).{1,20}|:?=.*)"
)
_SEPARATOR = re.compile(r"\\q?quad(?![a-zA-Z])|,|;|\\(?:text\w*|mbox)\s*\{[\s,]*(?:and|where|with)\s*\}")
_FOR = r"\\forall(?![a-zA-Z])|\\(?:text\w*|mbox)\s*\{[\s,(]*[fF]or(?: (?:all|any|every|each))?\s*\}"
_COUNTING = r"[a-z]\s*(?:(?:\\geq?(?:slant)?|>)\s*\d\s*\)?$|=\s*\d\s*,.*(?:dots|\.\.)|\\in\s*\{?\\mathbb\s*\{?N)"
_RANGE = re.compile(rf"\(?\s*(?:{_FOR}|{_COUNTING})|\\(?:text\w*|mbox)\s*\{{[\s,]*(?:for|as|if|when)\b")
_TAGGED_RANGE = re.compile(r"\\tag\*?\{\(?\$(?:\\forall)?\s*([a-z]\s*(?:\\ge[a-z]*|>|=|\\in)[^$]*)\$\)?\}")
_TRAILING = re.compile(rf"(?:{_SPACE}|,)*\(?\s*(?:{_FOR})|(?:,|\\q?quad|&)(?:{_SPACE}|,)*\(?\s*(?={_COUNTING})")
_LEADING = re.compile(rf"\(?\s*(?:{_FOR}|(?P<exists>\\exists))")
_HEADER_END = re.compile(r":(?!=)|\\colon|\\q?quad|\)|,|\\[;: ]|~|\\text\w*\s*\{[\s,]*(?:such that|s\.t\.)\s*\}")
_LISTING = re.compile(
    rf"{_SPACE}*(?:\\?\w+(?:\{{\w\}})?'?\s*(?:,|:|\\in\b|\\q?quad|$)|\\[lc]?dots|\\in\b|\\?[a-zA-Z]+\s*>\s*0$)"
)
# "(GD) \quad" before a formula, and ": \lambda_1" after it.
_NAMED = re.compile(r"^\(\s*(?:\\\w+\s*)?\{?[\w\s\\-]*\}?\s*\)\s*\\q?quad|&\s*:\s*\\?\w+(?:_\w)?[\s,.]*$")
_OPERAND = r"(?:(?!\\[lg]eq?\b)[^<>=,&])+"
_ANGLES = re.compile(
    rf"(?<!\\left)(?<!\\)<({_OPERAND},{_OPERAND})(?<!\\right)>(?=\s*(?:$|[+=)}}\].,&]|-\s*\D|\\(?:[lg]eq?|right|\\)))"
)
_ARROW = re.compile(r"\\(?:implies|iff|Rightarrow|Longrightarrow|Leftrightarrow|Longleftrightarrow)(?![a-zA-Z])")
_BETWEEN = re.compile(r"\d\s*(?:<|\\leq?)\s*[^<=,]{1,12}(?:,[^<=,]{1,12})+(?:<|\\leq?)[^<=,]+")  # 0 < a, b < 1
# Equations that only a brace holds together.
_SYSTEM = re.compile(
    r"(?s)\s*(?:\\left\s*\\\{\s*(?:\\begin\{array\}\{\w*\})?|\\begin\{d?cases\})(.*?)"
    r"(?:(?:\\end\{array\})?\s*\\right\s*\.|\\end\{d?cases\})(.*)"
)
_PROGRAMME = re.compile(r"(?s)(?:\\(?:min|max|sup|inf)|m[ai][nx]imi[sz]e).*(?:s\.\s?t\.|subject to)")
_OPERATOR = r"(?:[-+]|\\cdot|\\times)"
_MARK = re.compile(r"\\[a-zA-Z]+|\\.|[^a-zA-Z0-9\s^_]", re.DOTALL)
_OPENERS = ("{", "(", "[", r"\{", r"\langle", r"\begin")
_CLOSERS = ("}", ")", "]", r"\}", r"\rangle", r"\end")
_VAGUE = (r"\approx", r"\lesssim", r"\gtrsim", r"\ll", r"\gg", r"\sim")
_SIGNS = (*RELATIONS, *_VAGUE, r"\equiv", r"\doteq", r"\gets", r"\leftarrow", r"\xrightarrow")


class Line(NamedTuple):
    text: str
    at: int  # where it starts in the display
    rows: tuple[tuple[int, int], ...] = ()  # for each later row: its start in `text`, and in the display
    leading: tuple[tuple[str, str], ...] = ()  # the quantifiers that stood before the text, each with its range
    trailing: tuple[tuple[str, str], ...] = ()
    aside: bool = False  # it follows "where"
    gap: str = ""


def tidy(text: str) -> str:
    """On one line, with no alignment marks, and no space or punctuation at its ends."""
    text = text if "\\begin" in text else re.sub(r"(?<!\\)&|\\\\", " ", text)
    return _EDGES.sub("", " ".join(text.split()) + " ")


@lru_cache(maxsize=1024)
def _outermost(text: str, openers: tuple[str, ...] = _OPENERS) -> list[tuple[str, int]]:
    """The commands and marks that stand in no bracket."""
    depth, closers, found = 0, [_CLOSERS[_OPENERS.index(opener)] for opener in openers], []
    for piece in _MARK.finditer(text):
        if depth == 0:
            found.append((piece[0], piece.start()))
        depth = max(0, depth + (piece[0] in openers) - (piece[0] in closers))
    return found


@lru_cache(maxsize=1024)
def _signs(text: str) -> list[tuple[int, int]]:
    """Where each outermost relation starts and ends, with any note over it."""
    found: list[tuple[int, int]] = []
    for piece, at in _outermost(text):
        noted = _NOTED.match(text, at)
        sign = (noted[1] or noted[2] or "").strip() if noted else piece
        if SPELLINGS.get(sign, sign) in _SIGNS and not (found and at < found[-1][1]):
            found.append((at - (text[at - 1 : at + 1] == ":="), noted.end() if noted else at + len(piece)))
    return found


def has_relation(text: str) -> bool:
    return bool(_signs(text))


def continued(before: str, text: str) -> str:
    """A link that starts with its relation, after the last side of the display before it."""
    signs, earlier = _signs(text), _signs(before)
    return f"{tidy(before[earlier[-1][1] :])} {text}" if signs and earlier and signs[0][0] == 0 else text


def _rows(display: str) -> Iterator[tuple[Line, int]]:
    """Each with its indentation: whether it starts at the alignment mark, and whether with a wide space."""
    text = _TAGGED_RANGE.sub(r"\\qquad \1 ", display)
    text = _LAYOUT.sub(lambda found: " " * len(found[0]), text)
    text = re.sub(_WORDS, lambda found: re.sub(r"\$([^$]*)\$", r"} \1 \\text{", found[0]), text)
    text = _ANGLES.sub(r"\\langle \1\\rangle ", re.sub(r"\\text\{[\s.,)]*\}", " ", text))
    breaks = [at for piece, at in _outermost(text, ("{", r"\begin")) if piece == "\\\\"]
    for start, end in pairwise([-2, *breaks, len(text)]):
        row = _NAMED.sub(lambda found: " " * len(found[0]), text[start + 2 : end].lstrip())
        reason = _REASON.search(row.replace("\n", " "))
        if written := tidy(row[: reason.start()] if reason else row):
            indentation = row.lstrip().startswith("&") + bool(re.match(r"[\s&]*\\q?quad", row))
            yield Line(written, end - len(row.lstrip())), indentation


def _continues(before: str, row: str, indented: bool) -> bool:
    signs, earlier = _signs(row), _signs(before)
    if not signs or not earlier or signs[0][0] == 0 or earlier[-1][1] == len(before) or _RANGE.match(row):
        return True
    subtracted = indented and row[0] == "-"
    return subtracted or bool(re.search(_OPERATOR + "$", before) or re.match(r"\+|\\cdot|\\times", row))


def _parts(line: Line) -> list[Line]:
    """Formulas that stand side by side."""
    if _BETWEEN.fullmatch(line.text) or any(_ARROW.match(line.text, at) for _, at in _outermost(line.text)):
        return [line]
    for _, at in _outermost(line.text):
        if mark := _SEPARATOR.match(line.text, at):
            left, right = tidy(line.text[:at]), tidy(line.text[at:])
            while more := _SEPARATOR.match(right):
                right = tidy(right[more.end() :])
            signs, last = _signs(right), re.split(_FOR, left)[-1]
            bound = _RANGE.match(right) or re.search(r"\\exists|dots", left + right[:7])
            ranging = last != left and not (has_relation(last) and "\\" in mark[0] and len(right) > 25)
            if has_relation(left) and signs and signs[0][0] > 0 and not (bound or ranging) and right[0] not in "+-":
                aside = line.aside or bool(re.search(r"where|with", line.text[at : len(line.text) - len(right)]))
                aside |= bool((side := _SIDE.fullmatch(right)) and side[1] in re.findall(r"\\[a-zA-Z]+|.", left))
                return [line._replace(text=left), *_parts(Line(right, line.at, aside=aside))]
    return [line]


def _unquantified(line: Line) -> Line:
    """Take the quantifiers off both ends of a formula."""
    text, leading = line.text, []
    while start := _LEADING.match(text):
        rest = text[start.end() :]
        marks = (mark for _, at in _outermost(rest) if (mark := _HEADER_END.match(rest, at)))
        ends = (m for m in marks if m[0] not in (",", r"\ ", r"\;", "~") or _ends_header(rest, m))
        end = next(ends, None)
        quantifier = "exists" if start["exists"] else "forall"
        leading += [(quantifier, r) for r in _ranges(rest[: end.start() if end else None])]
        text = re.sub(rf"^(?:{_SPACE}|[,:])+", "", rest[end.end() :]) if end else ""
    for _, at in _outermost(text):
        if (mark := _TRAILING.match(text, at)) and has_relation(text[:at]) and not _ARROW.search(text):
            rest = text[mark.end() :].removesuffix(")" if "(" in mark[0] else "")
            trailing = tuple(("forall", range_) for range_ in _ranges(rest))
            return line._replace(text=tidy(text[:at]), leading=tuple(leading), trailing=trailing)
    return line._replace(text=text, leading=tuple(leading), rows=() if leading else line.rows)


def _ends_header(text: str, mark: re.Match[str]) -> bool:
    """A comma or a space may also stand within "x, y" or "k = 0, 1, …"."""
    listing = _LISTING.match(text, mark.end())
    return bool(tidy(text[: mark.start()])) and not listing and not re.search(r"dots\s*$", text[: mark.start()])


def _ranges(text: str) -> list[str]:
    """Those that "x, y \\in C, k \\ge 0" or "x \\text{ and } \\forall y" holds."""
    found = []
    for part in filter(None, map(tidy, re.split(rf"{_FOR}|\\(?:text\w*|mbox)\s*\{{[\s,]*and\s*\}}", text))):
        commas = (at for piece, at in _outermost(part) if piece == "," and not re.search(r"dots|\.\.", part))
        at = next((at for at in commas if has_relation(part[:at]) and has_relation(part[at + 1 :])), None)
        found += [part] if at is None else [tidy(part[:at]), *_ranges(part[at + 1 :])]
    return found


def formulas(display: str) -> list[Line]:
    """A line that starts with a relation or a sign goes on from the line before."""
    if _PROGRAMME.search(display):  # its constraints are not asserted
        gap = "a claim cannot state an optimisation problem with constraints. State a bound on its objective."
        return [Line(tidy(_LAYOUT.sub(" ", display)), 0, gap=gap)]
    joined: list[Line] = []
    if system := _SYSTEM.fullmatch(_LAYOUT.sub(lambda found: " " * len(found[0]), display)):
        display = " " * system.start(1) + system[1] + r"\quad" + system[2]
    margin = 0  # the indentation of the row that started the latest formula
    for row, indentation in _rows(display):
        if arrow := _ARROW.match(row.text):
            margin = indentation
            joined.append(row._replace(text=tidy(row.text[arrow.end() :])))
        elif joined and _continues(joined[-1].text, row.text, indentation > margin):
            text, at, rows, *_ = joined.pop()
            gap = " " if has_relation(row.text) or re.match(_OPERATOR, row.text) or not has_relation(text) else r" \\ "
            joined.append(Line(text + gap + row.text, at, (*rows, (len(text + gap), row.at))))
        else:
            margin = indentation
            joined.append(row)
    return [_unquantified(part) for line in joined for part in _parts(line)]


def links(line: Line) -> list[Line]:
    """a ≤ b = c as a ≤ b and b = c, each at the row of its relation. Anything with more logic to it stays whole."""
    chain, signs, rows = line.text, _signs(line.text), ((0, line.at), *line.rows)
    logical = any(_ARROW.match(chain, at) or _SEPARATOR.match(chain, at) for _, at in _outermost(chain))
    if len(signs) < 2 or logical or line.gap or re.search(r"\\(forall|exists|land|lor|wedge|vee)(?![a-zA-Z])", chain):
        return [line]
    starts, ends = [0, *(end for _, end in signs[:-1])], [*(start for start, _ in signs[1:]), len(chain)]
    places = (max(row for row in rows if row[0] <= sign)[1] for sign, _ in signs)
    return [Line(tidy(chain[start:end]), at) for start, end, at in zip(starts, ends, places, strict=True)]
