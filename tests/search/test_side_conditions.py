"""Small goals cost the prover little work."""

from proofs import budget
from proofs.logic.build import le
from proofs.reader import read_claim
from proofs.search.context import EASY
from proofs.search.prover import Prover


def test_a_false_sign_is_not_searched_for():
    claim = read_claim({"reals": "L", "vectors": "x", "functions": {"f": "convex, smooth(L)"}, "show": r"0 \le -L"})
    context, before = Prover(claim.hypotheses).context_for(claim.show.term), budget.now()
    assert context.side_condition(claim.show.term) is None
    assert budget.now() - before < 10 * budget.STEP
    assert context.side_condition(le(claim.show.term.body, 0))


def test_the_chosen_subgradient_is_one_at_a_glance():
    def is_proved(point):
        table = {"reals": "M", "vectors": "g, x, y, z", "functions": {"f": "nonsmooth, lipschitz(M)"}}
        claim = read_claim(table | {"given": r"g = \tilde{\nabla} f(x)", "show": rf"g \in \partial f({point})"})
        return Prover(claim.hypotheses).prove(claim.show.term, 1, [EASY]) is not None

    assert is_proved("x")
    assert not is_proved("y")
