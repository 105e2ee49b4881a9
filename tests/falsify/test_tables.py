"""The function that a worst case is said to be takes the values that it is said to take."""

import json
import re

import numpy as np
import pytest
from scipy.optimize import minimize

from proofs.constants.fixed_index import at_a_fixed_index
from proofs.constants.worst_cases import _by_a_table
from proofs.falsify.tables import describe_table
from proofs.reader import read_claim
from proofs.report.sides import values as typeset
from proofs.search import Prover
from proofs.search.estimation.estimate import Estimate

RUN = {"integers": "i, k", "vectors": "x, x_k, g_k, x^*"}
NEAR = r"\|x_0 - x^*\|^2 \le 1"


def described(**keys):
    sequent = read_claim(RUN | keys).sequent()
    estimate = Estimate(Prover(sequent.hypotheses).context_for(sequent.conclusion), sequent.conclusion)
    estimate.refine()
    found = describe_table(sequent, _by_a_table(sequent, estimate))
    assert len(typeset({"latex": found.latex})) == len(found.values)
    return found


def numbers(written):
    return json.loads(f"[{written}]".replace("(", "[").replace(")", "]").replace("−", "-"))


def height(values, name, x):
    """By the formula that is printed, from the numbers that are printed."""
    formula = values[f"{name}(x)"].replace("(−", "(-")
    low, width = (
        float(found[1] or 1) / float(found[2] or 1)
        if (found := re.search(rf"(?:\((-?\d+)/(\d+)\))?{end}", formula))
        else 0
        for end in ("‖x‖²", "‖x −")
    )
    cornered = "weights" in formula
    rows = numbers(values[f"(pᵢ, hᵢ) of {name}" if cornered else f"(sᵢ, bᵢ) of {name}"])
    vectors, levels = np.array([v for v, _ in rows]), np.array([b for _, b in rows])
    if not width:
        return low * x @ x + max(vectors @ x + levels)

    def cost(weights):  # the envelope of planes is found through its dual
        mean = weights @ vectors
        if cornered:
            return weights @ levels + width * (x - mean) @ (x - mean)
        return mean @ mean / (4 * width) - mean @ x - weights @ levels

    simplex = {"bounds": [(0, 1)] * len(rows), "constraints": {"type": "eq", "fun": lambda weights: sum(weights) - 1}}
    least = minimize(cost, np.ones(len(rows)) / len(rows), tol=1e-12, **simplex).fun
    return low * x @ x + (least if cornered else -least)


DESCENT = r"\forall k \ge 0: x_{k+1} = x_k - \nabla f(x_k)"
PROXIMAL = r"\forall k \ge 0: x_{k+1} \in \arg\min_x f(x) + \|x - x_k\|^2"


@pytest.mark.parametrize(
    ("classes", "step"),
    [
        ("convex, smooth(1)", DESCENT),
        ("strongly_convex(1/5), smooth(1)", DESCENT),
        ("smooth(1)", DESCENT),
        ("convex, smooth(1)", PROXIMAL),
        ("nonsmooth, lipschitz(1)", PROXIMAL),
        ("nonsmooth, strongly_convex(1/5)", PROXIMAL),
    ],
)
def test_the_printed_formula_has_the_printed_value(classes, step):
    functions = {"f": f"{classes}, minimiser(x^*)"}
    given = [NEAR, step, r"f(x_0) - f(x^*) \le 1"]
    values = described(functions=functions, given=given, show=r"f(x_2) - f(x^*) \le 1/1000").values
    for point in ("x₀", "x*"):
        (x,), (expected,) = numbers(values[point]), numbers(values[f"f({point})"])
        assert height(values, "f", np.array(x)) == pytest.approx(expected, abs=2e-3)


def test_each_member_of_a_family_is_shown():
    steps = [r"x_1 = x_0 - \nabla f_1(x_0)", r"x_2 = x_1 - \nabla f_2(x_1)", NEAR]
    functions = {"f_i": "convex, smooth(1), minimiser(x^*)"}
    values = described(functions=functions, given=steps, show=r"f_1(x_2) - f_1(x^*) \le 1/100").values
    (x,), (expected,) = numbers(values["x₀"]), numbers(values["f₁(x₀)"])
    assert "f₂(x)" in values
    assert height(values, "f₁", np.array(x)) == pytest.approx(expected, abs=2e-3)


def test_a_matrix_is_shown_in_the_basis_of_the_vectors():
    given = [r"\|M\| \le 1", r"\|x_0\|^2 \le 2"]
    found = described(linear_maps="M", given=given, show=r"\|x_0 - M x_0 / 2 + M^T x_0 / 2\|^2 \le 2")
    matrix, x = (np.array(numbers(found.values[name])[0]) for name in ("M", "x₀"))
    left = float(found.left.removeprefix("≈"))
    assert np.sum((x - matrix @ x / 2 + matrix.T @ x / 2) ** 2) == pytest.approx(left, rel=2e-3)


@pytest.mark.parametrize(
    ("classes", "step", "words"),
    [
        ("nonexpansive", "A(x_k) / 2", "A = a 1-Lipschitz map through the values given"),
        ("cocoercive(1)", "A(x_k)", "A = (1/2)I + a (1/2)-Lipschitz map, through the values given"),
        ("set_valued, strongly_monotone(2)", "J_A(x_k)", "A = 2I + a maximal monotone operator through"),
    ],
)
def test_an_operator_is_named_by_how_it_is_extended(classes, step, words):
    given = [rf"\forall k \ge 0: x_{{k+1}} = {step}", r"\|x_1 - x_0\|^2 \le 1"]
    assert words in described(operators={"A": classes}, given=given, show=r"\|x_3 - x_2\|^2 \le 1/1000").text


def test_a_claim_about_every_index_is_told_its_index_and_its_parameters():
    given = [r"0 < \gamma < 1", "A(x^*) = x^*", r"\forall k \ge 0: x_{k+1} = (1 - \gamma) x_k + \gamma A(x_k)"]
    show = r"\forall k \ge 1: \|x_k - A(x_k)\|^2 \le \|x_0 - x^*\|^2 / (k + 1)"
    claim = read_claim(RUN | {"reals": r"\gamma", "operators": {"A": "nonexpansive"}, "given": given, "show": show})
    found = describe_table(claim.sequent(), at_a_fixed_index(claim, claim.sequent(), 5))
    assert (found.values["γ"], found.values["k"], found.relation) == ("1/2", "2", "≤")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (
            {
                "operators": {"A": ""},
                "given": [r"\forall x: \|A(x) - x^*\| \le \|x - x^*\|", "x_1 = 2 A(x_0) - x_0"],
            },
            "A(x) = x*, but for the values given",
        ),
        (
            {"functions": {"f": "restricted_secant(1/4, x^*), upper_error_bound(1, x^*)"}, "given": [DESCENT]},
            "∇f(x) = (1/2)(x − x*), but very near the points given",
        ),
    ],
)
def test_a_map_that_is_only_compared_with_a_centre_is_affine_elsewhere(keys, words):
    assert words in described(**keys, show=r"\|x_1 - x^*\|^2 \le \|x_0 - x^*\|^2").text
