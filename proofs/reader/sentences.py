"""A formula in the order of a sentence, put into the order of logic: quantifiers and conditions go in front.

aₖ ≤ 1 for all k ≥ 0        (∀k ≥ 0) aₖ ≤ 1        ∀k ≥ 0, aₖ ≤ 1        Q if P        if P then Q
"""

from collections.abc import Sequence
from itertools import pairwise

from proofs.logic.terms import INT, Symbol
from proofs.reader.errors import ReadError
from proofs.reader.layout import AT_LEAST, CHANCE, WIDE, Token, outermost
from proofs.reader.parser import Parser
from proofs.reader.scope import Key
from proofs.reader.spellings import CONNECTIVES, QUANTIFIERS, RELATIONS
from proofs.reader.tokens import is_name

_PAUSES = (",", ";", ".", WIDE)
_LOOSER = tuple(text for text in CONNECTIVES if text != r"\land")
_SIGNS = {*QUANTIFIERS, r"\for", r"\if", r"\dots"}
_MOVING = {*_SIGNS, AT_LEAST, CHANCE, WIDE}


def rearrange(p: Parser) -> None:
    """Rewrite the tokens of a parser that has read nothing yet."""
    if _is_in_order(p):
        return
    written = p.tokens[: p.end]
    tokens = _with_bare_range(p, _with_probability_first(p, written))
    if not _SIGNS.isdisjoint(token.text for token in tokens):
        tokens = _with_closing_quantifier_first(p, _with_colon(_with_for(_unbracketed(tokens))))
        p.colon_is_guessed = tokens != written
        tokens = _with_premise_first(p, tokens)
    p.load(_with_and(tokens) if p.source.assumed else tokens, p.tokens[-1].at)


def _is_in_order(p: Parser) -> bool:
    """Whether there is plainly nothing to move: no words, no pause, and at most an opening quantifier."""
    rest = p.words[1:] if p.peek() in QUANTIFIERS else p.words
    return _MOVING.isdisjoint(rest) and not ("," in rest and _places(p.tokens, ","))


def _places(tokens: Sequence[Token], *texts: str) -> list[int]:
    """Of those of the texts that are outside all brackets."""
    found = [n for n, token in enumerate(tokens) if token.text in texts]
    return sorted(set(found).intersection(outermost(tokens[: found[-1] + 1]))) if found else []


def _texts(tokens: Sequence[Token]) -> list[str]:
    return [token.text for token in tokens]


def _without_pause(tokens: list[Token]) -> list[Token]:
    return _without_pause(tokens[:-1]) if tokens and tokens[-1].text in _PAUSES else tokens


def _unbracketed(tokens: list[Token]) -> list[Token]:
    """Take a quantifier with no formula out of its brackets, at the start or at the end."""
    opening, closing = _places(tokens, "("), _places(tokens, ")")
    for start, end in zip(opening, closing, strict=False):
        inside, rest = tokens[start + 1 : end], tokens[end + 1 :]
        if inside and inside[0].text in (*QUANTIFIERS, r"\for") and not _places(inside, ":"):
            if not rest and start:
                return [*_without_pause(tokens[:start]), *inside]
            if rest and not start and len(_places(inside, *QUANTIFIERS)) <= 1:
                return [*inside, Token(":", tokens[end].at), *rest[rest[0].text in (*_PAUSES, ":") :]]
    return tokens


def _with_bare_range(p: Parser, tokens: list[Token]) -> list[Token]:
    """A closing `, k \\ge 0` or `\\quad (k \\ge 0)` is the range of a formula that has terms at k and at k ± 1.

    With both its ends, as in `, 1 \\le k \\le T`, it is the range of any formula that has a term at k.
    """
    pause = max(_places(tokens, ",", WIDE), default=0)
    tail = tokens[pause + 1 :]
    tail = tail[1:-1] if _texts(tail[:1] + tail[-1:]) == ["(", ")"] else tail
    body, texts = _texts(tokens[:pause]), _texts(tail)
    if len(texts) == 3 and texts[1] in (r"\ge", ">") and texts[2].isdigit():
        counter, uses = texts[0], [["_", "{", texts[0], sign] for sign in "+-"]
    elif len(texts) > 4 and texts[0].isdigit() and {texts[1], texts[3]} <= {r"\le", "<"} and _SIGNS.isdisjoint(texts):
        counter, uses = texts[2], [["_", texts[2]], ["_", "{", texts[2]]]
    else:
        return tokens
    is_indexed = any(_has_run(body, use) for use in uses)
    if not is_indexed or not _SIGNS.isdisjoint(body) or not _starts_with_integer(p, [counter]):
        return tokens
    return [*tokens[:pause], Token(r"\for", tokens[pause].at), *tail]


def _has_run(texts: list[str], run: list[str]) -> bool:
    return any(texts[n : n + len(run)] == run for n in range(len(texts)))


def _with_probability_first(p: Parser, tokens: list[Token]) -> list[Token]:
    """`P \\text{ with probability at least } q` bounds the probability of P. It stands last."""
    places = _places(tokens, AT_LEAST, CHANCE)
    if not places:
        return tokens
    event, (words, *bound) = _without_pause(tokens[: places[0]]), tokens[places[0] :]
    bound = bound[1:] if _texts(bound[:1]) == [r"\ge"] else bound
    if _texts(bound) == ["1"] and r"\exists" not in _texts(event) and not _places(event, *CONNECTIVES):
        return event  # as every whole formula does
    is_bound = words.text == AT_LEAST or len(bound) < len(tokens) - places[0] - 1
    if not is_bound or not _SIGNS.isdisjoint(_texts(tokens)) or _places(event, *_LOOSER):
        raise _error(p, "it is not clear what has which probability", r"Write \mathbb{P}[…] \ge q.", words)
    sign, left, right, order = (Token(text, words.at) for text in (r"\mathbb{P}", "[", "]", r"\ge"))
    return [sign, left, *event, right, order, *bound]


def _with_and(tokens: list[Token]) -> list[Token]:
    """Commas between the relations of a hypothesis, unless one may be a range or may list names."""
    start = max(_places(tokens, ":"), default=-1) + 1
    commas = [n for n in _places(tokens, ",") if n > start]
    if not commas or _places(tokens, r"\exists", r"\for", r"\if", r"\dots", *_LOOSER):
        return tokens
    parts = [tokens[a + 1 : b] for a, b in pairwise([start - 1, *commas, len(tokens)])]
    sides = [_sides(part) for part in parts]
    if any(len(each) < 2 for each in sides):
        return tokens
    for before, (own, previous) in zip(commas, zip(sides[1:], sides, strict=False), strict=True):
        subjects = [side[0] for side in own[1:-1] or own if len(side) == 1 and is_name(side[0])]
        may_list = all(is_name(side[0]) and {"_", "^"} >= set(side[1:2]) for side in (previous[-1], own[0]) if side)
        is_equation = tokens[before + len(own[0]) + 1].text == "="
        if not is_equation and (may_list or any(name in _texts(tokens[:before]) for name in subjects)):
            return tokens
    return [token._replace(text=r"\land") if n in commas else token for n, token in enumerate(tokens)]


def _sides(tokens: list[Token]) -> list[list[str]]:
    return [_texts(tokens[a + 1 : b]) for a, b in pairwise([-1, *_places(tokens, *RELATIONS), len(tokens)])]


def _with_for(tokens: list[Token]) -> list[Token]:
    """A closing `k = 0, 1, \\dots` is a range."""
    dots = _places(tokens, r"\dots")
    for n in _places(tokens, ",", WIDE) if dots and not _places(tokens, *QUANTIFIERS, r"\for") else ():
        if n < dots[0] and _texts(tokens[n + 2 : n + 3]) == ["="] and _places(tokens, "=")[-1] == n + 2:
            return [*tokens[:n], Token(r"\for", tokens[n].at), *tokens[n + 1 :]]
    return tokens


def _with_colon(tokens: list[Token]) -> list[Token]:
    """After an opening quantifier with no colon, the formula starts at the last pause."""
    pauses = _places(tokens, ",", WIDE)
    if (
        tokens[0].text not in QUANTIFIERS
        or _places(tokens, ":")
        or not pauses
        or _places(tokens, *QUANTIFIERS)[-1] > pauses[-1]
    ):
        return tokens
    return [*_without_pause(tokens[: pauses[-1]]), Token(":", tokens[pauses[-1]].at), *tokens[pauses[-1] + 1 :]]


def _with_closing_quantifier_first(p: Parser, tokens: list[Token]) -> list[Token]:
    """It covers the formula, or just the side of an equivalence that mentions its variable."""
    after = max(_places(tokens, ":"), default=0)
    position = next((n for n in _places(tokens, *QUANTIFIERS, r"\for") if n > after), None)
    if position is None:
        return tokens
    body, (sign, *header) = _without_pause(tokens[:position]), tokens[position:]
    texts, names = _texts(body), [text for text in _texts(header) if is_name(text)]
    kinds = {r"\forall" if text == r"\for" else text for text in _texts(tokens) if text in (*QUANTIFIERS, r"\for")}
    if len(kinds) > 1:
        raise _error(p, "the order of the quantifiers is not clear", "Put each in front, with a colon.", sign)
    if sign.text == r"\for" and not _starts_with_integer(p, names):
        hint = r"Put it in front, as \forall t \ge 0: … or as t \ge 0 \implies …. Remove it if it is a comment."
        raise _error(p, "this may be a range, a condition or a comment", hint, sign)
    if kinds != {r"\forall"} and _places(body, r"\implies", r"\impliedby", r"\iff"):
        raise _error(p, "it is not clear how far back this quantifier reaches", "Put it in front, with a colon.", sign)
    place, equivalences = 0, _places(body, r"\iff")
    if equivalences and names and names[0] not in texts[: equivalences[0]]:
        place = equivalences[0] + 1
    elif after and texts[0] in QUANTIFIERS and not set(names).isdisjoint(texts[: texts.index(":")]):
        place = texts.index(":") + 1  # its range mentions a variable of the first quantifier
    moved = [sign._replace(text=kinds.pop()), *header, Token(":", tokens[-1].at)]
    return [*body[:place], *moved, *body[place:]]


def _with_premise_first(p: Parser, tokens: list[Token]) -> list[Token]:
    conditions, conclusions = _places(tokens, r"\if"), _places(tokens, r"\then")
    if len(conditions) != 1:
        return tokens
    (position,) = conditions
    start = max((n + 1 for n in _places(tokens, ":") if n < position), default=0)
    arrow = Token(r"\implies", tokens[position].at)
    if position == start and len(conclusions) == 1:
        premise, conclusion = tokens[position + 1 : conclusions[0]], tokens[conclusions[0] + 1 :]
    else:
        premise, conclusion = tokens[position + 1 :], tokens[start:position]
        names = [text for text in _texts(premise) if is_name(text)]
        may_be_range = _starts_with_integer(p, names) and names[0] not in _texts(tokens[:start])
        if may_be_range or not conclusion or _places(conclusion, *CONNECTIVES) or _places(premise, ":"):
            return tokens
    return [*tokens[:start], *_without_pause(premise), arrow, *_without_pause(conclusion)]


def _starts_with_integer(p: Parser, names: list[str]) -> bool:
    entry = p.scope.names.get(Key(names[0])) if names else None
    return isinstance(entry, Symbol) and entry.sort is INT


def _error(p: Parser, problem: str, hint: str, token: Token) -> ReadError:
    return ReadError(problem, hint, p.source.text, token.at)
