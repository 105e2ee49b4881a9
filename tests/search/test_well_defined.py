"""A recurrence is defined by induction, and ill-posed only on a run that follows it."""

import pytest

from proofs.kernel.arithmetic import combine
from proofs.kernel.verdict import Proof, judge
from proofs.library import axioms
from proofs.logic.build import TRUE
from proofs.logic.definedness import where_defined
from proofs.logic.printing import text
from proofs.reader import read_claim
from proofs.search.prover import Prover
from proofs.search.recurrences import evidently_defined


def claim(*given):
    return read_claim({"reals": "a_k, b_k, c", "integers": "k", "given": given, "show": "a_1 = a_1"})


def test_only_a_recurrence_is_assumed_where_it_is_defined():
    root, step, plain = claim(
        r"\forall k \ge 0: a_{k+1} = \sqrt{a_k}", r"\forall k \ge 0: b_k = 1/c", "1/a_0 = 2"
    ).given
    assert text(where_defined(root.term)) == "∀k ≥ 0: 0 ≤ aₖ ⟹ aₖ₊₁ = √aₖ"
    assert where_defined(step.term) is where_defined(plain.term) is TRUE


@pytest.mark.parametrize(
    ("start", "step", "is_defined"),
    [
        ("a_0 = 1", r"a_{k+1} = \sqrt{a_k}", True),
        ("a_0 > 0", "a_{k+1} = (a_k + 2/a_k)/2", True),
        ("a_0 = 0", r"b_k = \sqrt{a_k} \land a_{k+1} = a_k + b_k + 1", True),
        ("a_0 = 1", "a_{k+1} = 1/a_k - 1", False),
        ("a_1 = 1", r"a_{k+1} = \sqrt{a_k}", False),
    ],
)
def test_a_kept_sign_defines_the_recurrence(start, step, is_defined):
    read = claim(start, rf"\forall k \ge 0: {step}")
    assert (Prover(read.hypotheses).defined(read.show.term, 60) is not None) == is_defined


@pytest.mark.parametrize(
    ("given", "is_evident"),
    [
        ([r"c = 1 - \sqrt{1/10}", r"\forall k \ge 0: b_k = 1/(1 - c^2)"], True),
        ([r"c = \sqrt{2}", r"\forall k \ge 0: b_k = 1/(2 - c^2)"], False),
        ([r"\forall k \ge 0: b_k = 1/(2^{k+1} - 1)"], True),
        ([r"\forall k \ge 0: b_k = 1/(2^k - 1)"], False),
        ([r"c \ge 1", r"\forall k \ge 0: b_k = 1/c^k"], True),
        (["a_0 = 1", r"\forall k \ge 0: a_{k+1} = \sqrt{a_k}", r"\forall k \ge 0: b_k = 1/a_{k+1}"], True),
        (["a_0 = 0", r"\forall k \ge 0: a_{k+1} = \sqrt{a_k}", r"\forall k \ge 0: b_k = 1/a_{k+1}"], False),
        (["a_0 = a_1 + 1", "a_1 = a_0 - 1", "c = 1/a_0"], False),
    ],
)
def test_evident_signs_define_a_claim_with_no_search(given, is_evident):
    sequent = claim(*given).sequent()
    found = evidently_defined(sequent.hypotheses, sequent.conclusion)
    assert (found is not None) == is_evident
    if found:
        proof = Proof(found, combine(sequent.conclusion, (), ()))
        assert judge(sequent, proof, axioms(), lambda _: False).verdict == "proved"
