"""What the layout of a formula means: gaps and rows, braces that are not printed, and a quantifier at the end.

Each function rewrites a list of tokens, and leaves in it what the parser has to refuse.
"""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from proofs.reader import spellings as s


class Token(NamedTuple):
    text: str
    at: int
    joined: bool = False  # nothing stands between it and the token before


# The gaps, widest first. Only WIDE reaches the parser, which refuses it.
ROW, WIDE, COLUMN, SPACE = r"\row", r"\quad", r"\column", r"\space"
GAPS = (ROW, WIDE, COLUMN, SPACE)
SURELY, CHANCE, AT_LEAST = r"\almostsurely", r"\withprobability", r"\withprobabilityatleast"

_SIGNS = ("+", "-")
_STOPS = (",", ".", ";")
_TRAILING = (*_STOPS, *GAPS)
_ARROWS = (r"\implies", r"\impliedby", r"\iff")
_JOINERS = {*s.RELATIONS, *s.CONNECTIVES, *s.QUANTIFIERS, *"+-/*,:;.&", r"\cdot", r"\times", r"\odot", "\\\\"}
_JOINERS |= {r"\as", r"\if", r"\then", r"\for", SURELY, CHANCE, AT_LEAST}
_OPENERS = {"(", "[", "{", r"\{", r"\langle", r"\lVert", r"\lvert", r"\lfloor", r"\lceil", r"\begin"}
_CLOSERS = {")", "]", "}", r"\}", r"\rangle", r"\rVert", r"\rvert", r"\rfloor", r"\rceil", r"\end"}
_ARGUMENTS = {"^": 1, "_": 1, r"\sqrt": 1, r"\frac": 2}
_TAKE_A_FUNCTION = (r"\nabla", r"\tilde{\nabla}", r"\partial")
_TAKE_AN_OPERAND = (r"\mathbb{E}", r"\mathbb{V}", r"\mathbb{P}", r"\log", r"\exp")
REACHING = (r"\sum", r"\prod", r"\lim", r"\limsup", r"\liminf", r"\sup", r"\inf", r"\min", r"\max")


def tidied(tokens: list[Token]) -> list[Token]:
    texts = {token.text for token in tokens}
    while tokens and tokens[-1].text in _TRAILING:
        tokens = tokens[:-1]
    if not texts.isdisjoint(GAPS):
        tokens = _without_gaps(tokens)
    if SURELY in texts:
        tokens = _placed_surely(tokens)
    return _without_idle_braces(tokens) if "{" in texts else tokens


def outermost(tokens: Sequence[Token]) -> list[int]:
    """The positions of the tokens that no bracket encloses. The brackets themselves are among them."""
    positions, depth = [], 0
    for n, token in enumerate(tokens):
        text = token.text
        if text in _CLOSERS:
            depth -= 1
        if depth <= 0:
            positions.append(n)
        if text in _OPENERS:
            depth += 1
    return positions


def _outer_texts(tokens: Sequence[Token]) -> list[str]:
    return [tokens[n].text for n in outermost(tokens)]


def _without_gaps(tokens: list[Token]) -> list[Token]:
    result: list[Token] = []
    position = 0
    at_relations = any(a.text == COLUMN and b.text in s.RELATIONS for a, b in pairwise(tokens))
    for is_gap, group in groupby(tokens, lambda token: token.text in GAPS):
        run = list(group)
        position += len(run)
        if not is_gap:
            result += run
        elif result and (meaning := _gap(result, [token.text for token in run], tokens[position:], at_relations)):
            while meaning == r"\land" and result[-1].text in _STOPS:
                result.pop()
            result.append(Token(meaning, run[0].at))
    return result


def _gap(before: list[Token], gap: list[str], after: list[Token], at_relations: bool) -> str:
    """Nothing, if one formula goes on across the gap; "and", if a row starts another; WIDE, if that is unclear."""
    last, first = before[-1].text, after[0].text
    if first in _CLOSERS or last in _OPENERS or (first in _JOINERS and first not in _SIGNS):
        return ""
    if last in _JOINERS and last not in _STOPS:
        return ""
    earlier, row = _since_connective(_outer_texts(before)), _first_row(_outer_texts(after))
    two_relations = any(text in s.RELATIONS for text in earlier) and any(text in s.RELATIONS for text in row)
    if two_relations and ROW in gap:
        aligned = any(a == COLUMN and b in s.RELATIONS for a, b in pairwise(row))
        plain = not any(token.text in (*_ARROWS, r"\lor", r"\neg") for token in (*before, *after))
        if (aligned or last in _STOPS) and plain:
            return r"\land"
        indented = WIDE in gap or (at_relations and gap[-1] != ROW)  # in rows that are aligned at their relations
        return "" if indented and first in _SIGNS else WIDE
    if last in _STOPS:
        return ""
    if two_relations and gap != [SPACE]:
        return WIDE
    return WIDE if first not in _SIGNS and (ROW in gap or WIDE in gap) else ""


def _since_connective(texts: list[str]) -> list[str]:
    starts = [n for n, text in enumerate(texts) if text in (*s.CONNECTIVES, ":")]
    return texts[max(starts, default=0) :]


def _first_row(texts: list[str]) -> list[str]:
    ends = [n for n, text in enumerate(texts) if text in (ROW, ",", r"\for", r"\as", *s.CONNECTIVES, *s.QUANTIFIERS)]
    return texts[: min(ends, default=len(texts))]


def _placed_surely(tokens: list[Token]) -> list[Token]:
    """Every whole formula holds almost surely, so "a.s." stays only where it is said of a part."""
    texts = [token.text for token in tokens]
    result: list[Token] = []
    for n, token in enumerate(tokens):
        if token.text != SURELY:
            result.append(token)
            continue
        while result and result[-1].text in _STOPS:
            result.pop()
        in_premise = any(text in _ARROWS for text in texts[n:]) or r"\iff" in texts
        in_alternative = r"\lor" in texts[n:] or (r"\lor" in texts and texts.count(SURELY) > 1)
        if result and (in_premise or in_alternative or not {r"\neg", r"\exists"}.isdisjoint(texts[:n])):
            result.append(token)
    return result


def _without_idle_braces(tokens: list[Token]) -> list[Token]:
    """Drop the braces that would make the parser read something else than what is printed."""
    idle: set[int] = set()
    for head, start, end in _free_groups(tokens):
        if _is_idle(head, tokens[start + 1 : end], tokens[end + 1].text if end + 1 < len(tokens) else ""):
            idle |= {start, end}
    if not idle:
        return tokens
    return [t._replace(joined=False) if n - 1 in idle else t for n, t in enumerate(tokens) if n not in idle]


def _free_groups(tokens: list[Token]) -> list[tuple[str, int, int]]:
    """Each pair of braces that is no argument of a script, a fraction or a root: what it follows, and its places."""
    groups, opened = [], []
    head = ""  # the last token that is not part of a script
    owed = 0  # the arguments that the last command has yet to take
    in_order = False  # inside the [n] of a root
    for n, token in enumerate(tokens):
        text = token.text
        if text == "{":
            opened.append((head, n, owed))
            head, owed = "", 0
        elif text == "}" and opened:
            head, start, owed = opened.pop()
            if not owed:
                groups.append((head, start, n))
            head, owed = head if owed else text, owed and owed - 1
        elif text == "[" and head == r"\sqrt" and owed:
            in_order, owed = True, 0
        elif text == "]" and in_order:
            in_order, owed = False, 1
        else:
            head = head if owed or text in "^_" else text
            owed = _ARGUMENTS.get(text, owed and owed - 1)
    return groups


def _is_idle(head: str, inside: list[Token], following: str) -> bool:
    texts = _outer_texts(inside)
    if not texts or head in _TAKE_A_FUNCTION or _is_bracketed(texts) or texts in (["+"], ["-"]):
        return True
    if not {"+", "-", r"\over", ","}.isdisjoint(texts):
        return False
    if texts[0] in REACHING:
        return head not in ("/", *_TAKE_AN_OPERAND) and following != "^"
    name, argument = _split_name(texts)
    if following == "^" and "^" in name:
        return False
    called = head in _TAKE_AN_OPERAND and following == "^" and _is_bracketed(argument)
    return called or (not argument and not name[0].isdigit())


def _is_bracketed(texts: list[str]) -> bool:
    if texts and texts[0] in ("|", r"\|"):
        return texts[-1] == texts[0] and texts.count(texts[0]) == 2
    return len(texts) == 2 and texts[0] in _OPENERS - {"{"}


def _split_name(texts: list[str]) -> tuple[list[str], list[str]]:
    """One token with its scripts, perhaps after a gradient sign; and the rest."""
    end = 1 + (texts[0] in _TAKE_A_FUNCTION)
    while texts[end : end + 1] in (["^"], ["_"], ["'"]):
        end += 1 if texts[end] == "'" else 3 if texts[end + 1 : end + 2] == ["{"] else 2
    return texts[:end], texts[end:]
