"""Two short cuts of performance estimation: a formula from one instance of each fact, and many descents at once."""

import numpy as np
import pytest

from proofs.reader import read_claim
from proofs.search.context import Search
from proofs.search.estimation.descent import descend
from proofs.search.estimation.direct import directly
from proofs.search.strategy import TACTICS

NAMES = {"reals": "L", "integers": "k", "vectors": "x, y, x_k, g_k, x^*", "functions": {"f": "", "g": "", "h": ""}}
ABOVE = r"\forall x, y: {0}(x) + \langle \nabla {0}(x), y - x \rangle \le {0}(y)".format
MEAN = [r"\forall x: h(x) = (f(x) + g(x)) / L", r"\forall x: \nabla h(x) = (\nabla f(x) + \nabla g(x)) / L"]
STRONG = r"\forall x, y: f(x) + \langle \nabla f(x), y - x \rangle + \frac{L}{2} \|y - x\|^2 \le f(y)"
LIPSCHITZ = r"\forall x, y: \|\nabla f(x) - \nabla f(y)\| \le {} \|x - y\|".format


@pytest.mark.parametrize(
    ("given", "show", "follows"),
    [
        (["L > 0", ABOVE("f"), ABOVE("g"), *MEAN], ABOVE("h"), True),
        (["L < 0", ABOVE("f"), ABOVE("g"), *MEAN], ABOVE("h"), False),
        (["L > 0", ABOVE("f"), *MEAN], ABOVE("h"), False),
        (["L > 0", STRONG], r"\forall x: 2 L (f(x) - f(x^*)) \le \|\nabla f(x)\|^2", True),
        (["L > 0", STRONG], r"\forall x: 3 L (f(x) - f(x^*)) \le \|\nabla f(x)\|^2", False),
        (["L > 0", LIPSCHITZ("L")], LIPSCHITZ("2 L"), True),
        (["L > 0", LIPSCHITZ("2 L")], LIPSCHITZ("L"), False),
        ([ABOVE("f")], r"\forall x, y: g_0 = \nabla f(x) \implies f(x) + \langle g_0, y - x \rangle \le f(y)", True),
    ],
)
def test_a_formula_follows_from_one_instance_of_each_fact(given, show, follows):
    sequent = read_claim(NAMES | {"given": given, "show": show}).sequent()
    theorem = directly(sequent.hypotheses, sequent.conclusion, Search(TACTICS))
    assert (theorem is not None) is follows
    assert not follows or (theorem.conclusion is sequent.conclusion and theorem.hypotheses <= set(sequent.hypotheses))


@np.errstate(all="ignore")
def test_each_start_descends_to_its_own_minimum():
    def wells(points):
        x, y = points.T
        return (x * x - 1) ** 2 + 30 * y * y, np.column_stack([4 * x * (x * x - 1), 60 * y])

    points, values = descend(wells, np.array([[0.8, 0.3], [-1.3, -0.2]]))
    assert points == pytest.approx(np.array([[1, 0], [-1, 0]]), abs=1e-6) and values.max() < 1e-10
