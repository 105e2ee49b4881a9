"""New drafts into a claim file that may hold the user's work.

A draft that is just as the import wrote it is written anew, unless a kept claim uses it. Any other claim is kept
to the letter. If the paper no longer says what such a claim quotes, it is marked `changed`, and the new draft of its
statement stands after it.
"""

import hashlib
import re
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from proofs.reader.drafts import misquoted, squeezed
from proofs.reader.errors import ReadError, inside
from proofs.reader.files import load_table
from proofs.reader.paper import writing
from proofs.reader.paper.entries import Draft
from proofs.reader.tables import CLAIM_KEYS, Table, check_keys, texts
from proofs.reader.tex.source import Paper
from proofs.reader.tex.statements import quoted, references

_START = re.compile(r"(?m)^(?=[ \t]*\[\[[ \t]*claim[ \t]*\]\])")
_LINE = re.compile(r"(?m)\A((?:.+\n)(?:(?!\[).*\n)*?line = )\d+")  # the claim's own, and not a passage's
_PAPER = re.compile(r"(?m)^\[paper\].*\n(?:(?:path|main|root) *=.*\n)+")


class Kept(NamedTuple):
    text: str
    table: Table
    changed: bool

    @property
    def id(self) -> str:
        return str(self.table.get("id", ""))


def _opened(body: str) -> str:
    """A claim under a first line by which an edit can be told."""
    return f"[[claim]]  # as imported: {hashlib.sha256(squeezed(body).encode()).hexdigest()[:8]}\n{body}"


def parted(text: str, paper: Paper, original: Table) -> tuple[str, list[Kept]]:
    """The top of a claim file, with `original` for its [paper], and the claims that are to be kept."""
    text = text.replace("\r\n", "\n")
    file = load_table(text)
    tables = file.get("claim", ())
    top, *blocks = _START.split(text)
    if len(blocks) != len(tables):
        raise ReadError("its claims cannot be told apart", "Start each with [[claim]], and no other line.")
    wordings, kept, linked = (squeezed(paper.text), squeezed(paper.typed)), list[Kept](), set[str]()
    for block, table in zip(blocks[::-1], tables[::-1], strict=True):  # a draft uses only those before it
        with inside(f"claim {table.get('id')}"):
            check_keys(table, CLAIM_KEYS)
            if table.get("id") in linked or block.split() != _opened(block.partition("\n")[2]).split():
                changed = table.get("changed") or bool(misquoted(table, wordings))
                kept.insert(0, Kept(block.rstrip() + "\n", table, changed))
                linked.update(link for key in ("uses", "parts", "corrects") for link in texts(table, key))
    if file.get("paper") != original:  # a later version may come under another name, as arXiv's do
        top, found = _PAPER.subn(lambda _: writing.paper_table(original), top)
        if not (found and any(table.get("quote") and not misquoted(table, wordings) for table in tables)):
            raise ReadError("it was not imported from this paper", "Correct or add its [paper] table.")
    return top.rstrip() + "\n", kept


def merged(paper: Paper, drafts: Sequence[Draft], kept: Sequence[Kept]) -> list[str]:
    """The claims, in the order of the paper. Those that have no statement in it come last."""
    left, found = list(kept), list[str]()
    taken = {claim.id for claim in kept}
    earlier: dict[str, list[tuple[Draft, str]]] = {}  # by label; no later draft is used, so that none uses itself
    for draft in drafts:
        stem = writing.id_stem(draft)
        own = next((claim for claim in left if not claim.changed and _is_of(claim, draft, paper, stem)), None)
        stale = [claim for claim in left if claim.changed and re.fullmatch(rf"{re.escape(stem)}(-\d+)?", claim.id)]
        left = [claim for claim in left if claim is not own and claim not in stale]
        found += map(_marked, stale)
        if own:
            id_ = own.id
            found.append(_LINE.sub(rf"\g<1>{draft.statement.place.line}", own.text))
        else:
            id_ = next(name for n in count(1) if (name := stem + f"-{n}" * (n > 1)) not in taken)
            cited = [label for proof in draft.statement.proofs for label in references(quoted(paper, proof))]
            lemmas = [pair for label in cited for pair in earlier.get(label, ())]
            uses = [name for other, name in lemmas if other.statement is not draft.statement and other.having("show")]
            found.append(_opened(writing.claim(paper, draft, id_, list(dict.fromkeys(uses)))))
        taken.add(id_)
        earlier.setdefault(draft.statement.label, []).append((draft, id_))
    return found + [_marked(claim) if claim.changed else claim.text for claim in left]


def _is_of(claim: Kept, draft: Draft, paper: Paper, stem: str) -> bool:
    """A statement's id may change with its line, and one statement may give several drafts."""
    quote = squeezed(claim.table.get("quote", ""))
    if quote != squeezed(quoted(paper, draft.statement.whole)):
        return claim.id == stem and not quote.startswith(r"\begin")
    return claim.table.get("title") == writing.heading(draft) or not draft.name


def _marked(claim: Kept) -> str:
    if "changed" in claim.table:
        return claim.text
    first, _, rest = claim.text.partition("\n")
    return f"{first}\nchanged = true  # the paper no longer says what this claim quotes\n{rest}"
