"""The claims that ship with the package, and the kernel's steps in their certificates."""

import json
from functools import cache

from proofs import library
from proofs.engine.catalogue import load
from proofs.kernel import certificate
from proofs.kernel.instance import Counterexample
from proofs.kernel.theorem import Theorem
from proofs.kernel.verdict import WorstCase


@cache
def bundled():
    """The entries that have a formula to check."""
    checked = (entry for entry in load() if entry.claim.kind != "editorial" and not entry.claim.draft)
    return [entry for entry in checked if entry.claim.show or entry.claim.steps]


def lemmas():
    return [lemma for path in library.files() for lemma in library.entries(path)]


def theorems(text):
    """The final theorems of a certificate, and those of its lower bound if it has one."""
    record = json.loads(text)
    for evidence in (certificate.load(part) for part in (record, record.get("below")) if part):
        if isinstance(evidence, Theorem):
            yield evidence
        elif isinstance(evidence, Counterexample):
            yield from evidence.theorems
        else:
            yield from evidence.theorems if isinstance(evidence, WorstCase) else [evidence.theorem]
            yield from (evidence.defined.conclusion, *(t for _, t in evidence.defined.hypotheses))


class Steps:
    """Hands out each distinct step once, though a lemma's steps are in every certificate that uses it."""

    def __init__(self):
        self._seen = set()

    def of(self, roots):
        stack, visited = list(roots), set()
        while stack:
            if (theorem := stack.pop()) not in visited:
                visited.add(theorem)
                stack += theorem.premises
                if (key := (theorem.rule, theorem.hypotheses, theorem.conclusion)) not in self._seen:
                    self._seen.add(key)
                    yield theorem
