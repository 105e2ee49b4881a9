"""The macros of common packages. One may have several forms, as in `\\dv{t}`, `\\dv{f}{t}` and `\\dv[2]{f}{t}`."""

import re
import tomllib
from functools import cache
from pathlib import Path

from proofs.reader.macros import Macro, Piece, peek
from proofs.reader.spellings import SIZES

Forms = list[Macro]  # fewest arguments first

OVERWRITING = ("physics",)  # any other package leaves an earlier definition as it is


@cache
def packages() -> dict[str, dict[str, Forms]]:
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {name: _macros(table) for name, table in tables.items()}


def _macros(table: dict[str, str]) -> dict[str, Forms]:
    found: dict[str, Forms] = {}
    for calls, body in table.items():
        for name, option, groups in re.findall(r"(\\[a-zA-Z]+)(\[\])?((?:\{\})*)", calls):
            found.setdefault(name, []).append(Macro(body, len(option + groups) // 2, "" if option else None))
    return {name: sorted(forms, key=lambda form: form.arity) for name, forms in found.items()}


def called_form(forms: Forms, pending: list[Piece]) -> Macro:
    """The form that takes the most of the arguments that follow, in a reversed list. A star or a size is dropped."""
    while forms[0].arity and peek(pending) in ("*", *SIZES):
        pending.pop()
    optional = [form for form in forms if form.default is not None]
    fitting = optional if optional and peek(pending) == "[" else [form for form in forms if form not in optional]
    written = _count_arguments(pending, fitting[-1].arity, fitting is optional)
    return next((form for form in reversed(fitting) if form.arity <= written), fitting[0])


def _count_arguments(pending: list[Piece], most: int, optional: bool) -> int:
    count = depth = 0
    for text, _ in reversed(pending):
        opening, closing = "[]" if optional and not count else "{}"
        if count == most or not (depth or text == opening or text.isspace()):
            break
        depth += (text == opening) - (text == closing)
        count += text == closing and not depth
    return count
