import json
from fractions import Fraction

import pytest

import proofs
from proofs.engine.catalogue import load_document
from proofs.engine.minimise import replayed
from proofs.engine.task import Task
from proofs.falsify.envelopes import X, length, on_the_line, pieces_of
from proofs.kernel.certificate import load
from proofs.kernel.instance import Instance, decide
from proofs.kernel.run.world import world
from proofs.logic.build import eq
from proofs.logic.substitution import substitute
from proofs.reader import read_table
from proofs.search import Prover
from proofs.search.estimation.estimate import Estimate, over_many_steps
from proofs.search.estimation.numbers import simplest
from proofs.search.estimation.solving import inside

DISTANCE = r"\|x_0 - x^*\|^2"
CONVEX = {"f": "convex, smooth(L), minimiser(x^*)"}
STRONG = {"f": r"strongly_convex(\mu), smooth(L), minimiser(x^*)"}
LIPSCHITZ = {"f": "nonsmooth, lipschitz(G), minimiser(x^*)"}


def descent(step="1/L"):
    return [rf"\forall k \ge 0: x_{{k+1}} = x_k - ({step}) \nabla f(x_k)"]


def gap(n, bound=f"C L {DISTANCE}"):
    return rf"f(x_{{{n}}}) - f(x^*) \le {bound}"


def keys(show, given=None, functions=CONVEX, **more):
    declared = {"reals": r"C, L, R, G, \mu, \alpha, f^*, t_k", "integers": "k, N", "vectors": "x_k, y_k, g_k, x^*, z"}
    given = descent() if given is None else given
    return {"id": "c", **declared, "functions": functions, "given": given, "show": show, **more}


def check(table, **settings):
    return proofs.check_claim(**{"cache": False, "timeout": 60, **settings}, **table)


def bounds(table):
    result = check({**table, "minimise": "C"})
    assert result.verdict == "proved", result.message
    # A worker judged the evidence as it found it. This process has only what was written.
    assert replayed(Task(result.claim, 60, (), {}, None, None), result.certificate).bounds == result.bounds
    return tuple(map(Fraction, result.bounds))


def plain(show, given=(), **declared):
    return {"id": "c", "reals": "C", "given": list(given), "show": show, **declared}


FAST = [
    "y_0 = x_0",
    r"\forall k \ge 0: x_{k+1} = y_k - \frac{1}{L} \nabla f(y_k)",
    r"\forall k \ge 0: y_{k+1} = x_{k+1} + \frac{k}{k+3} (x_{k+1} - x_k)",
]
HEAVY = ["x_{-1} = x_0", r"\forall k \ge 0: x_{k+1} = x_k - \frac{1}{L} \nabla f(x_k) + \frac{1}{2} (x_k - x_{k-1})"]
PROXIMAL = [
    r"\forall k \ge 0: x_{k+1} = \operatorname{prox}_{\frac{1}{L} h}(x_k - \frac{1}{L} \nabla f(x_k))",
    r"\forall z: f(z) + h(z) \ge f(x^*) + h(x^*)",
]
PROJECTED = [
    r"\forall k \ge 0: x_{k+1} = \Pi_S(x_k - \frac{1}{L} \nabla f(x_k))",
    r"x^* \in S",
    r"\forall z: z \in S \implies f(z) \ge f(x^*)",
]
SUBGRADIENT = ["R > 0", r"\|x_0 - x^*\| \le R", r"\forall k \ge 0: g_k \in \partial f(x_k)"]

BEST_ITERATE = [*SUBGRADIENT, r"x^* \in S", r"\forall k \ge 0: x_{k+1} = \Pi_S(x_k - \frac{R}{2 G} g_k)"]

ROOT = r"\sqrt{2}"
TIMES = ["t_0 = 1", r"\forall k \ge 0: t_{k+1} = \frac{1 + \sqrt{1 + 4 t_k^2}}{2}"]
NESTEROV = [*TIMES, *FAST[:2], FAST[2].replace(r"\frac{k}{k+3}", r"\frac{t_k - 1}{t_{k+1}}")]
FAST_PROX = PROXIMAL[0].replace("x_k", "y_k")
COMPOSITE = {"f": "convex, smooth(L)", "h": "nonsmooth"}
INEXACT = [
    r"\forall k: 0 \le k < 3 \implies \|g_k - \nabla f(x_k)\| \le 0.1 \|\nabla f(x_k)\|",
    r"\forall k \ge 0: x_{k+1} = x_k - \frac{1}{L} g_k",
]


def composite_gap(n):
    return rf"f(x_{{{n}}}) + h(x_{{{n}}}) - f(x^*) - h(x^*) \le C L {DISTANCE}"


def subgradient_steps(step):
    return [*SUBGRADIENT, rf"\forall k \ge 0: x_{{k+1}} = x_k - {step} g_k"]


EXACT = {
    **{f"descent, {n} steps": (keys(gap(n)), Fraction(1, 4 * n + 2)) for n in (1, 2, 5, 12)},
    "a short step": (keys(gap(5), descent("0.5/L")), "1/12"),
    "two worst cases": (keys(gap(1), descent("1.5/L")), "1/8"),
    "a long step": (keys(gap(3), descent("1.9/L")), Fraction(9, 10) ** 6 / 2),
    "a radius": (keys(gap(5, "C L R^2"), [*descent(), r"\|x_0 - x^*\| \le R"]), "1/22"),
    "numbers for scales": (
        keys(
            gap(5, "C"), [*descent("0.001"), rf"{DISTANCE} \le 0.0001"], {"f": "convex, smooth(1000), minimiser(x^*)"}
        ),
        "1/220",
    ),
    "a named horizon": (
        keys(
            gap("N"),
            ["N = 4", r"\alpha = 1/L", r"\forall k: 0 \le k < N \implies x_{k+1} = x_k - \alpha \nabla f(x_k)"],
        ),
        "1/18",
    ),
    "a norm": (keys(r"\|\nabla f(x_5)\| \le C L \|x_0 - x^*\|"), "1/6"),
    "no distance": (keys(r"\|\nabla f(x_5)\|^2 \le C L (f(x_0) - f(x^*))"), "2/11"),
    "not convex": (
        keys(
            r"\min_{0 \le k \le 2} \|\nabla f(x_k)\|^2 \le C L (f(x_0) - f^*)",
            functions={"f": "smooth(L), bounded_below(f^*)"},
        ),
        "1/2",
    ),
    "a rate": (keys(rf"\|x_3 - x^*\|^2 \le C {DISTANCE}", [*descent(), r"\mu = L/10"], STRONG), Fraction(9, 10) ** 6),
    "fast gradient": (keys(gap(5), FAST), "1/28"),
    "proximal point": (
        keys(
            gap(5, rf"\frac{{C}}{{\alpha}} {DISTANCE}"),
            [r"\alpha > 0", r"\forall k \ge 0: x_{k+1} = \operatorname{prox}_{\alpha f}(x_k)"],
            {"f": "nonsmooth, minimiser(x^*)"},
        ),
        "1/20",
    ),
    "proximal gradient": (
        keys(
            rf"f(x_3) + h(x_3) - f(x^*) - h(x^*) \le C L {DISTANCE}",
            PROXIMAL,
            {"f": "convex, smooth(L)", "h": "nonsmooth"},
        ),
        "1/12",
    ),
    "projected gradient": (keys(gap(4), PROJECTED, {"f": "convex, smooth(L)"}, sets="S"), "1/16"),
    "subgradient": (
        keys(gap(3, "C G R"), [*SUBGRADIENT, r"\forall k \ge 0: x_{k+1} = x_k - \frac{R}{20 G} g_k"], LIPSCHITZ),
        "17/20",
    ),
    "an irrational length": (keys(r"\|\nabla f(x_3)\|^2 \le C L", [*descent(), r"f(x_0) - f(x^*) \le 1"]), "2/7"),
    "the best step": (
        keys(rf"\|x_2 - x^*\|^2 \le C {DISTANCE}", [*descent("2/(L + \\mu)"), r"\mu = L/10"], STRONG),
        Fraction(9, 11) ** 4,
    ),
    "a named sum": (
        keys(
            rf"F(x_2) - F(x^*) \le C L {DISTANCE}",
            [PROXIMAL[0], r"\forall z: F(z) = f(z) + h(z)"],
            {"f": "convex, smooth(L)", "h": "nonsmooth", "F": "nonsmooth, minimiser(x^*)"},
        ),
        "1/8",
    ),
    "the best iterate": (
        keys(r"\min_{0 \le k \le 3} f(x_k) - f(x^*) \le C G R", BEST_ITERATE, LIPSCHITZ, sets="S"),
        "1/2",
    ),
    "the average": (
        keys(r"f(\frac{1}{4} \sum_{k=0}^{3} x_k) - f(x^*) \le C G R", subgradient_steps(r"\frac{R}{2 G}"), LIPSCHITZ),
        "1/2",
    ),
    "fast proximal gradient": (keys(composite_gap(5), [FAST[0], FAST_PROX, FAST[2], PROXIMAL[1]], COMPOSITE), "1/26"),
    "a long denominator": (keys(composite_gap(30), [FAST[0], FAST_PROX, FAST[2], PROXIMAL[1]], COMPOSITE), "1/526"),
    "a worst case of full rank": (
        keys(
            r"\min_{0 \le k \le 9} \|\nabla f(x_k)\|^2 \le C L (f(x_0) - f(x^*))",
            functions={"f": "smooth(L), minimiser(x^*)"},
        ),
        "4/29",  # 4/(3N + 2)
    ),
    "an implicit step": (keys(gap(4), [descent()[0].replace("f(x_k)", "f(x_{k+1})")]), "1/18"),
    "a step that an equation gives": (keys(gap(4), [r"\alpha L = 1", *descent(r"\alpha")]), "1/18"),
    "a stationary point": (keys(gap(4), [r"\nabla f(x^*) = 0", *descent()], {"f": "convex, smooth(L)"}), "1/18"),
    "an exact radius": (keys(gap(4, "C L R^2"), [r"\|x_0 - x^*\| = R", *descent()]), "1/18"),
    "a sum in the step": (
        keys(gap(4), [r"\forall k \ge 0: x_{k+1} = x_0 - \frac{1}{L} \sum_{N=0}^{k} \nabla f(x_N)"]),
        "1/18",
    ),
    "a schedule": (keys(gap(6), descent(r"\frac{1}{L (k + 1)}")), "5/59"),  # 1/(4 Σ steps + 2)
    "inexact gradients": (keys(gap(3), INEXACT), "5/64"),  # as with the shortest step that they allow, 0.9/L
    "two runs": (
        keys(
            r"\|x_3 - y_3\|^2 \le C \|x_0 - y_0\|^2",
            [*descent(), descent()[0].replace("x_", "y_"), r"\mu = L/10"],
            {"f": r"strongly_convex(\mu), smooth(L)"},
        ),
        Fraction(9, 10) ** 6,
    ),
    "a radius that may be 0": (keys(r"\|\nabla f(x_3)\| \le C L R", [*descent(), r"\|x_0 - x^*\| \le R"]), "1/4"),
    "the prox of a smooth function": (
        keys(gap(3), [r"\forall k \ge 0: x_{k+1} = \operatorname{prox}_{\frac{1}{L} f}(x_k)"]),
        "1/14",
    ),
    "a step by arg min": (
        keys(
            composite_gap(3),
            [
                r"\forall k \ge 0: x_{k+1} = "
                r"\arg\min_z \langle \nabla f(x_k), z \rangle + \frac{L}{2} \|z - x_k\|^2 + h(z)",
                PROXIMAL[1],
            ],
            COMPOSITE,
        ),
        "1/12",
    ),
    "no other term": (plain(r"\|a\|^2 \le C \|a\|^2", vectors="a"), "1"),
    "vectors": (plain(r"\|a + b\|^2 \le C (\|a\|^2 + \|b\|^2)", vectors="a, b"), "2"),
    "reals": (plain(r"a^2 (1 - a) \le C", [r"0 \le a \le 1"], reals="C, a"), "4/27"),
    "a positive constant": (plain(r"a b \le C (a^2 + 4 b^2)", ["C > 0"], reals="C, a, b"), "1/4"),
    "a negative constant": (plain(r"-a^2 - 3 \le C", reals="C, a"), "-3"),
}


@pytest.mark.parametrize("name", EXACT)
def test_a_simple_constant_is_found_exactly(name):
    table, value = EXACT[name]
    assert bounds(table) == (Fraction(value),) * 2


# A closed form where one is known, and else PEPit's floats to the digits that they have.
NARROW = {
    "strongly convex": (keys(gap(5), [*descent(), r"\mu = L/10"], STRONG), 0.05 / (0.9**-10 - 0.9), 1e-14),
    "vectors": (plain(r"\|a + b\|^2 + \|a\|^2 \le C (\|a\|^2 + \|b\|^2)", vectors="a, b"), (3 + 5**0.5) / 2, 1e-14),
    "reals": (plain(r"a - a^3 \le C", [r"a \ge 0"], reals="C, a"), 2 / 27**0.5, 1e-14),
    "a root in the step": (
        keys(r"\min_{0 \le k \le 5} f(x_k) - f(x^*) \le C G R", subgradient_steps(r"\frac{R}{G \sqrt{6}}"), LIPSCHITZ),
        6**-0.5,
        1e-14,
    ),
    "silver steps": (
        keys(
            gap(3), [rf"x_{n + 1} = x_{n} - \frac{{{h}}}{{L}} \nabla f(x_{n})" for n, h in enumerate((ROOT, 2, ROOT))]
        ),
        1 / (10 + 8 * 2**0.5),
        1e-14,
    ),
    "no smoothness": (
        keys(
            r"\min_{0 \le k \le 3} f(x_k) - f(x^*) \le C G R",
            [*SUBGRADIENT[:2], *descent("R/(2 G)")],
            {"f": "convex, lipschitz(G), minimiser(x^*)"},
        ),
        0.5,
        1e-14,
    ),
    "heavy ball": (keys(gap(5), HEAVY), 0.060819, 1e-5),
    "heavy ball, by its increments": (
        keys(gap(5), [HEAVY[0], HEAVY[1].replace("x_{k+1} = x_k -", "x_{k+1} - x_k = -")]),
        0.060819,
        1e-5,
    ),
    "Nesterov's sequence": (keys(gap(5), NESTEROV), 0.034894, 1e-5),
    "FISTA": (
        keys(composite_gap(5), [*TIMES, FAST[0], FAST_PROX, NESTEROV[-1], PROXIMAL[1]], COMPOSITE),
        0.0375116,
        1e-5,
    ),
}


@pytest.mark.parametrize("name", NARROW)
def test_other_constants_are_enclosed_within_a_millionth(name):
    table, value, error = NARROW[name]
    low, high = bounds(table)
    assert low <= value * (1 + error) and value <= high * (1 + error) and high - low <= low / 10**6


@pytest.mark.parametrize(
    "table",
    [
        keys(r"\|\nabla f(x_4)\|^2 \le C L (f(x_0) - f(x^*))", HEAVY),
        keys(
            r"\min_{0 \le k \le 3} \|\nabla f(x_k)\|^2 \le C L (f(x_0) - f(x^*))",
            HEAVY,
            {"f": "smooth(L), minimiser(x^*)"},
        ),
    ],
)
def test_a_minimiser_at_no_given_distance_is_put_far_enough_away(table):
    low, high = bounds(table)
    assert 0 <= high - low <= low / 10**6


INEXACT_12 = [INEXACT[0].replace("< 3", "< 12").replace("0.1", "0.25"), INEXACT[1]]
DEGENERATE = {  # many rows are tight at once, and most of them are not among the first
    "a long projected step": keys(
        gap(6), [h.replace(r"\frac{1}{L}", "(1.75/L)") for h in PROJECTED], {"f": "convex, smooth(L)"}, sets="S"
    ),
    "inexact gradients": keys(r"\|\nabla f(x_{12})\|^2 \le C L (f(x_0) - f(x^*))", INEXACT_12),
    "a heavy ball": keys(gap(7), [HEAVY[0], HEAVY[1].replace(r"\frac{1}{2}", "0.75"), r"\mu = L/100"], STRONG),
    "FISTA with a long step": keys(
        composite_gap(7),
        [*TIMES, FAST[0], FAST_PROX.replace(r"\frac{1}{L}", "(1.5/L)"), NESTEROV[-1], PROXIMAL[1]],
        COMPOSITE,
    ),
    "a small rate": keys(
        gap(12), [*FAST[:2], FAST[2].replace(r"\frac{k}{k+3}", r"\frac{1}{\sqrt{k+2}}"), r"\mu = L/4"], STRONG
    ),
}


@pytest.mark.parametrize("name", DEGENERATE)
def test_a_degenerate_program_is_enclosed_within_a_millionth(name):
    low, high = bounds(DEGENERATE[name])
    assert 0 <= high - low <= low / 10**6


@pytest.mark.parametrize("name", ["descent, 5 steps", "proximal gradient", "projected gradient", "the best iterate"])
def test_the_usual_methods_rest_on_no_solver(name):
    result = check({**EXACT[name][0], "minimise": "C"})
    assert (result.verdict, result.trusts) == ("proved", ())


def test_a_claim_does_not_depend_on_those_before_it():
    """They share one run, which has the later steps of a longer claim."""
    assert [bounds(keys(gap(n), descent("0.25/L")))[1] for n in (6, 2, 4)] == [Fraction(1, n + 2) for n in (6, 2, 4)]


@pytest.mark.parametrize(
    "name", ["descent, 5 steps", "a long step", "a rate", "no distance", "an irrational length", "subgradient"]
)
def test_the_function_that_is_shown_has_the_values_of_the_table(name):
    result = check({**EXACT[name][0], "minimise": "C"})
    instance = world(table := load(json.loads(result.certificate)["below"]).table)
    (shape,), run = table.shapes, instance.run
    function = instance.maps.functions[shape.symbol, ()]
    shown = on_the_line(instance, shape, function, pieces_of(instance, function))
    heights = [(term, value) for term, value in table.values if (term.op, term.data) == ("symbol", shape.symbol)]
    assert len(heights) > 3
    for term, (height,) in heights:
        value = substitute(shown, {X: length(instance.values.vector(run.leaf(term.body))[0], instance)})
        assert decide(eq(value, height), Instance(1, ()))


@pytest.mark.parametrize(("constant", "verdict"), [("1/16", "proved"), ("0.060819", "proved"), ("0.060818", "refuted")])
def test_a_counterexample_may_need_several_dimensions(constant, verdict):
    result = check(keys(gap(5, f"({constant}) L {DISTANCE}"), HEAVY))
    assert result.verdict == verdict
    assert verdict == "proved" or {"f(x)", "x₀", "∇f(x₅)", "f(x₅)"} <= result.counterexample["values"].keys()


def test_an_empty_row_leaves_the_worst_case_in_short_fractions():
    """‖∇f(x*)‖² ≤ 0 is such a row. Taken for one that had been struck, it made long runs eight times as slow."""
    claim = read_table(keys(gap(6, f"L {DISTANCE}/100"), HEAVY)).claims[0]
    estimate = Estimate(Prover(claim.hypotheses).context_for(claim.show.term), claim.show.term)
    estimate.refine()
    assert not inside(estimate.program, estimate.solution, 1e-6).unbounded


@pytest.mark.parametrize(("constant", "verdict"), [("0.163353", "proved"), ("0.163351", "refuted")])
def test_a_minimum_that_only_the_bound_has_is_tied_to_the_run(constant, verdict):
    show = rf"\min_{{0 \le k \le 8}} \|\nabla f(x_k)\|^2 \le {constant} L (f(x_0) - f(x^*))"
    given = [HEAVY[0], HEAVY[1].replace(r"\frac{1}{2}", "0.25")]
    assert check(keys(show, given, {"f": "smooth(L), minimiser(x^*)"})).verdict == verdict


def test_a_bound_that_fails_by_much_is_refuted_in_many_dimensions():
    step = HEAVY[1].replace(r"\frac{1}{L}", "(1.75/L)").replace(r"\frac{1}{2}", "0.75")
    show = rf"\|\nabla f(x_{{10}})\|^2 \le 1.1768 L^2 {DISTANCE}"
    assert check(keys(show, [HEAVY[0], step, r"\mu = L/10"], STRONG)).verdict == "refuted"


def test_a_worst_case_goes_on_beyond_its_table():
    endless = [INEXACT[0].replace(r": 0 \le k < 3 \implies", r" \ge 0:"), INEXACT[1]]
    assert bounds(keys(gap(3), endless, minimise="C"))[1] == Fraction(5, 64)


def test_rescaling_changes_neither_bound():
    scaled = [
        keys(gap(5, "C L R^2"), [*descent(), r"\mu = L/10", r"\|x_0 - x^*\| \le R", *numbers], STRONG)
        for numbers in ([], ["L = 10000", "R = 0.001"], ["L = 0.00003", "R = 700"])
    ]
    assert len(set(map(bounds, scaled))) == 1


def test_bounds_that_are_far_apart_say_so():
    result = check(keys(rf"\|x_{{12}} - x^*\|^2 \le C {DISTANCE}", [*descent(), r"\mu = 0.7 L"], STRONG, minimise="C"))
    low, high = map(Fraction, result.bounds)
    assert low <= Fraction(3, 10) ** 24 <= high and "no closer bounds were found" in result.message


@pytest.mark.parametrize(
    ("table", "words"),
    [(plain(r"a \le C", reals="C, a"), "no C was proved"), (plain(r"0 \le a^2", reals="C, a"), "does not occur")],
)
def test_with_no_least_constant_the_claim_is_open(table, words):
    result = check({**table, "minimise": "C"})
    assert (result.verdict, result.bounds) == ("open", None) and words in result.message


@pytest.mark.parametrize(
    ("show", "given", "verdict"), [(r"a \le C", ["a < 0", "a > 1"], "vacuous"), (r"a/a \le C", [], "ill-posed")]
)
def test_a_faulty_claim_is_called_so(show, given, verdict):
    result = check(plain(show, given, reals="C, a", minimise="C"))
    assert (result.verdict, result.bounds) == (verdict, None)


def test_a_step_that_divides_by_a_free_real_is_ill_posed():
    assert check(keys(gap(4), [r"L = 1/\alpha", *descent(r"\alpha")], minimise="C"), timeout=5).verdict == "ill-posed"


def test_steps_are_judged_at_the_upper_bound():
    result = check(keys(gap(2), minimise="C", steps=[r"C \le 1/10", "C < 1/10"]))
    assert [step.verdict for step in result.steps] == ["proved", "refuted"]


@pytest.mark.parametrize(
    ("constant", "verdict"), [("1/42", "proved"), ("0.0238096", "proved"), ("0.0238095", "refuted")]
)
def test_a_given_constant_is_decided_however_close(constant, verdict):
    assert check(keys(gap(10, f"({constant}) L {DISTANCE}"))).verdict == verdict


@pytest.mark.parametrize(("constant", "holds"), [("1/22", True), ("1/10", True), ("0.04545454", False)])
def test_the_tactic_alone(constant, holds):
    claim = load_document(read_table(keys(gap(5, f"({constant}) L {DISTANCE}"))))[0].claim
    theorem = over_many_steps(Prover(claim.hypotheses).context_for(claim.show.term), claim.show.term, 1)
    assert (theorem is not None and theorem.conclusion is claim.show.term) == holds


def test_both_bounds_are_replayed_and_neither_is_believed(tmp_path):
    file, folder = tmp_path / "best.toml", tmp_path / "certificates"
    table = {**keys(gap(2), minimise="C"), "functions": None}
    lines = [f"{key} = {json.dumps(value)}" for key, value in table.items() if value]
    file.write_text("\n".join(["[[claim]]", *lines, f"functions = {{ f = '{CONVEX['f']}' }}"]), encoding="utf-8")
    for _ in ("searched", "cached"):
        assert proofs.check(file, certificates=folder, jobs=1, timeout=60)[0].bounds == ("1/10", "1/10")
    assert proofs.verify(file, folder, jobs=1)[0].bounds == ("1/10", "1/10")
    (saved,) = folder.iterdir()
    record = json.loads(saved.read_text(encoding="utf-8"))
    for change in ({"bounds": [["1", "11"], ["1", "11"]]}, {"bounds": [["1", "9"], ["1", "10"]]}, {"below": None}):
        saved.write_text(json.dumps({**record, "show": {**record["show"], **change}}), encoding="utf-8")
        (result,) = proofs.verify(file, folder, jobs=1)
        assert (result.verdict, result.bounds) == ("open", None)


def test_simplest_fraction():
    assert simplest(Fraction(314, 100), Fraction(315, 100)) == Fraction(22, 7)
    assert simplest(0.0909, 0.091) == Fraction(1, 11) and simplest(2.0, 2.5) == 2
    assert simplest(Fraction(-3, 5), Fraction(-1, 2)) == Fraction(-1, 2)
