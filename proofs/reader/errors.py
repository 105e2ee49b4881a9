"""The reader's one error: where, what is wrong, and what to try."""

from collections.abc import Iterable

_WIDTH = 100  # of the part of a line that is shown


class ReadError(Exception):
    """Input that the reader refuses. `at` is an offset into `text`."""

    def __init__(self, problem: str, hint: str = "", text: str = "", at: int = 0) -> None:
        super().__init__(problem)
        self.problem, self.hint, self.text, self.at = problem, hint, text, at
        self.places: list[str] = []  # the file, the claim and the key

    def __str__(self) -> str:
        lines = [": ".join((*self.places, self.problem))]
        if self.text:
            lines += ["    " + line for line in _excerpt(self.text, self.at)]
        return "\n".join([*lines, "  " + self.hint] if self.hint else lines)


def _excerpt(text: str, at: int) -> tuple[str, str]:
    start = max(text.rfind("\n", 0, at) + 1, at - _WIDTH)
    before, after = text[start:at], text[at : at + _WIDTH].partition("\n")[0]
    return _visible(before + after.rstrip()), " " * len(_visible(before)) + "^"


def _visible(text: str) -> str:
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)


class inside:
    """Name the place in any ReadError that passes through."""

    def __init__(self, place: str) -> None:
        self.place = place

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, ReadError):
            error.places.insert(0, self.place)


def nearest(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """A did-you-mean, followed by the general advice."""
    from difflib import get_close_matches

    choices = sorted(known)
    close = [c for c in choices if c.lower() == word.lower()] or get_close_matches(word[:100], choices, 1)
    return f"Did you mean {close[0]}? {otherwise}".strip() if close else otherwise
