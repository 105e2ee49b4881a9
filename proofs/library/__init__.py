"""Mathematics as data: the classical theorems that are assumed, and the lemmas that are proved from them."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from proofs.kernel import certificate, rules
from proofs.kernel.theorem import Theorem, require
from proofs.kernel.verdict import statement
from proofs.logic.build import TRUE
from proofs.logic.claim import Claim
from proofs.logic.terms import Term
from proofs.reader import read_lazily
from proofs.reader.tables import Table

FOLDER = Path(__file__).parent
CLASSICAL = FOLDER / "classical.toml"


@dataclass(frozen=True, eq=False)
class Lemma:
    table: Table
    _read: Callable[[], Claim]

    @cached_property
    def claim(self) -> Claim:
        return self._read()

    @cached_property
    def statement(self) -> Term:
        """TRUE for a cited theorem that the kernel embodies, and that no formula states."""
        return statement(self.claim.sequent()) if self.claim.show else TRUE

    @property
    def path(self) -> Path:
        return FOLDER / "certificates" / f"{self.table['id']}.json"

    @cached_property
    def theorem(self) -> Theorem:
        """Cited, or replayed from the certificate that ships with it."""
        if self.claim.cited:
            return rules.cite(self.claim.id, self.statement)
        theorem: Theorem = certificate.load(json.loads(self.path.read_bytes()))
        require(theorem.conclusion is self.statement, f"the certificate of {self.claim.id} is out of date")
        return theorem


def files() -> list[Path]:
    return sorted(path for path in FOLDER.glob("*.toml") if path.stem != "classes")


@cache
def entries(path: Path) -> list[Lemma]:
    return [Lemma(table, read) for table, read in read_lazily(path)]


@cache
def lemmas() -> list[Lemma]:
    """Those that can be used: a lemma joins once its certificate is written."""
    return [lemma for path in files() for lemma in entries(path) if "cited" in lemma.table or lemma.path.exists()]


@cache
def with_role(role: str) -> list[Lemma]:
    return [lemma for lemma in lemmas() if lemma.table.get("role") == role]


@cache
def with_triggers() -> list[Lemma]:
    return [lemma for lemma in lemmas() if "triggers" in lemma.table]


def look_again() -> None:
    """After a certificate was written or removed."""
    for listing in (lemmas, with_role, with_triggers):
        listing.cache_clear()


@cache
def axioms() -> Mapping[str, Term]:
    return {lemma.claim.id: lemma.statement for lemma in entries(CLASSICAL)}
