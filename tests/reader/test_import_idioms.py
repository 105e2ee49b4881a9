"""The usual ways in which papers word a result, each with the claim that it means."""

import pytest
from drafting import DESCENT, RECURRENCE, assert_says

DECREASE = r"\forall k \ge 0: f(x_{k+1}) \le f(x_k)"


@pytest.mark.parametrize(
    "words",
    [
        r"$\mu$-strongly convex with $L$-Lipschitz gradient",
        r"a smooth and strongly convex function with parameters $L$ and $\mu$",
        "$L$\\nobreakdash-smooth and $\\mu$\u2011strongly con\\-vex with respect to the Euclidean norm",
    ],
)
def test_each_class_gets_its_own_constant(drafts, words):
    (draft,) = drafts(rf"«Let $f \in C^1(\mathbb{{R}}^n)$. Let $f$ be {words}. Then $\mu \le L$.»")
    assert set(draft["functions"]["f"].split(", ")) == {"smooth(L)", r"strongly_convex(\mu)"} and not draft["gaps"]


def test_a_constant_that_is_not_named_is_only_offered(drafts):
    (draft,) = drafts(r"«Let $f$ be smooth. Then $\|\nabla f(x) - \nabla f(y)\| \le \beta \|x - y\|$.»")
    assert draft["functions"] == {"f": ""} and draft["offered"] == [r"f: smooth(\beta)"]


@pytest.mark.parametrize(
    ("statement", "given", "show"),
    [
        (r"For $a > -1$, $\log(1 + a) \le a$", ["a > -1"], r"\log(1 + a) \le a"),
        (r"$a > 1$ only if $a > 0$", ["a > 1"], "a > 0"),
        (r"For all $t \in \mathbb{N}$ we have $a_t \le a_0/t$", [], r"\forall t \ge 1: a_t \le a_0/t"),
        (r"Let $p$ be a stationary point of $f$. Then $f(p) \le f(y)$", [r"\nabla f(p) = 0"], r"f(p) \le f(y)"),
        (
            r"Let $T$ be nonexpansive and $x^* \in \operatorname{Fix} T$. Then $\|T(y) - x^*\| \le \|y - x^*\|$",
            ["T(x^*) = x^*"],
            r"\|T(y) - x^*\| \le \|y - x^*\|",
        ),
        (
            r"Let $F$ be monotone, $z^*$ a solution, and $z_{k+1/2} = z_k - F(z_k)$. Then $F(z_{k+1/2}) = F(z^*)$",
            [r"0 \in F(z^*)", r"\forall k \ge 0: \check{z}_k = z_k - F(z_k)"],
            r"\forall k \ge 0: F(\check{z}_k) = F(z^*)",
        ),
        (
            r"Let $\bar{x} \in S$ be a minimiser of $f$. Then $\nabla f(\bar{x}) = 0$",
            [r"\bar{x} \in S", r"\bar{x} \in \arg\min_{v \in S} f(v)"],
            r"\nabla f(\bar{x}) = 0",
        ),
        (r"Let $a > 0$. Then \[ a c \le a, \quad c = 1 - a \]", ["a > 0", "c = 1 - a"], r"a c \le a"),
        (
            r"Let $z_k = x_k - x_{k-1}$. Then $\|z_{k+1}\| \le \|z_k\|$",
            [r"\forall k \ge 1: z_k = x_k - x_{k-1}"],
            r"\forall k \ge 1: \|z_{k+1}\| \le \|z_k\|",
        ),
        (
            r"Let $f$ be convex. Assume $\|g\| \le M$ for all $g \in \partial f(x)$ and $x \in C$. Then $M \ge 0$",
            [r"\forall x \in C: \forall g \in \partial f(x): \|g\| \le M"],
            r"M \ge 0",
        ),
        (r"If $a > 0$, there exists $b > 0$ such that $b < a$", ["a > 0"], r"\exists b > 0: b < a"),
    ],
)
def test_what_is_given_and_what_is_shown(drafts, statement, given, show):
    (draft,) = drafts(f"«{statement}.»")
    assert_says(draft, given, show)


def test_the_point_of_an_equivalence_is_one_point(drafts):
    _, converse = drafts(r"«For convex $f$, a point $x$ minimizes $f$ if and only if $\nabla f(x) = 0$.»")
    assert_says(converse, [r"\nabla f(x) = 0"], r"\forall u \in \mathbb{R}^d: f(u) \ge f(x)")


@pytest.mark.parametrize(
    ("ending", "parts"),
    [
        (r"converges linearly: \[ f(x_{k+1}) \le f(x_k). \]", []),
        (r"satisfies \[ f(x_{k+1}) \le f(x_k), \] and the same holds for backtracking.", ["either"]),
        (r"satisfies $f(x_{k+1}) \le f(x_k)$, with equality if and only if $x_k = 0$.", ["either"]),
    ],
)
def test_words_lead_up_to_a_conclusion_or_add_to_it(drafts, ending, parts):
    (draft,) = drafts(DESCENT + rf"«Let $f$ be convex and $\eta > 0$. Then gradient descent {ending}»")
    assert_says(draft, [RECURRENCE, r"\eta > 0"], DECREASE)
    assert draft["parts"] == parts


def test_a_class_of_a_map_with_no_name(drafts):
    (draft,) = drafts(r"«If $B$ is $1$-cocoercive, then $I - 2 B$ is nonexpansive.»")
    every = r"\forall u \in \mathbb{R}^d: \forall v \in \mathbb{R}^d: "
    assert_says(draft, [], every + r"\|(u - 2 B(u)) - (v - 2 B(v))\| \le \|u - v\|")


def test_a_drawn_index_and_a_drawn_output(drafts):
    (draft,) = drafts(
        r"«Let each $f_i$ be $L$-smooth, and $x_{t+1} = x_t - \nabla f_i(x_t)$ with $i \in [n]$ uniformly at random."
        r" Let $\hat{x}$ be chosen uniformly from $\{x_0, \dots, x_{T-1}\}$. Then $\mathbb{E}\|\hat{x}\|^2 \le L$.»"
    )
    assert draft["uniform"] == [r"i_t \in \{1, \dots, n\}"]
    assert draft["show"] == r"\frac{1}{T}\sum_{j = 0}^{T-1}(\mathbb{E}\|x_j\|^2) \le L"


def test_an_algorithm_that_may_stop_is_run_on(drafts):
    (draft,) = drafts(
        r"\begin{algorithm}\caption{$\mathtt{FixedSteps}$}\label{a} \For{$k = 0, 1, \dots$}{"
        r"\lIf{$\|\nabla f(x_k)\| \le \epsilon$}{\Return $x_k$} $x_{k+1} \gets x_k - \eta \nabla f(x_k)$}"
        r"\end{algorithm}"
        r"«Let $f$ be convex and $\eta > 0$. Then Algorithm~\ref{a} obeys $f(x_{k+1}) \le f(x_k)$.»"
    )
    assert_says(draft, [RECURRENCE, r"\eta > 0"], DECREASE)
    assert not draft["gaps"]


def test_a_plural_gives_its_class_to_each_function(drafts):
    (draft,) = drafts(r"«For convex functions $f$ and $h$, the function $g(x) = f(x) + h(x)$ is convex.»")
    assert draft["functions"] == {"f": "nonsmooth", "h": "nonsmooth"} and r"\vartheta" in draft["show"]


def test_an_arrow_between_words_and_a_formula_is_an_equivalence(drafts):
    text = r"«$f$ is convex $\iff \nabla^2 f \succeq 0$. This means that $f$ curves upwards.»"
    forward, converse = drafts(text)
    assert_says(forward, [], r"\nabla^2 f(x) \succeq 0")
    assert converse["given"] == [r"\forall x: \nabla^2f(x) \succeq 0"] and not forward["gaps"]


def test_a_class_that_is_satisfied_in_the_conclusion_is_not_assumed(drafts):
    (draft,) = drafts(r"«If $f$ is $L$-smooth, then $f$ satisfies the PL inequality with constant $L$.»")
    assert draft["functions"] == {"f": "smooth(L)"}


@pytest.mark.parametrize(
    "text", [r"\begin{example} We have $\|x\| \le 1$. \end{example}", r"«These are convex: $f(x) = \|x\|$.»"]
)
def test_what_leans_on_its_context_has_a_gap_and_so_is_never_refuted(drafts, text):
    (draft,) = drafts(text)
    assert draft["gaps"]


def test_a_macro_that_is_handed_on_needs_no_arguments(drafts):
    text = r"\newcommand{\gobble}[2]{} \addtocontents{toc}{\gobble} «We have $\|x\| \ge 0$.»"
    assert_says(drafts(text)[0], [], r"\|x\| \ge 0")


def test_both_directions_of_an_equivalence_place_its_subject(drafts):
    text = r"«A point $x^* \in C$ is a minimiser of $f$ over $C$ iff $\forall x \in C: f(x) \ge f(x^*)$.»"
    assert all(r"x^* \in C" in draft["given"] for draft in drafts(text))


def test_a_converse_does_not_assume_what_it_concludes(drafts):
    text = r"«If $f$ is convex, then $\nabla f$ is monotone. Conversely, if $\nabla f$ is monotone then $f$ is convex.»"
    assert [draft["functions"] for draft in drafts(text)] == [{"f": "convex"}, {"f": ""}]


@pytest.mark.parametrize(
    "hypothesis",
    [r"$f(y) \le 1$ for all $y$ with $\|y\| \le 1$", r"for all $y$ such that $\|y\| \le 1$ we have $f(y) \le 1$"],
)
def test_the_condition_of_a_range_is_not_assumed_of_every_point(drafts, hypothesis):
    (draft,) = drafts(rf"«Suppose that {hypothesis}. Then $f(0) \le 1$.»")
    assert_says(draft, [r"\forall y: \|y\| \le 1 \implies f(y) \le 1"], r"f(0) \le 1")


@pytest.mark.parametrize(
    ("text", "loose"),
    [
        (r"«If $\nabla g(x) = 0$, then $\|x\| \le 1$.»", "g"),
        (r"Define $g(x) := \langle \nabla f(x), x - u \rangle$. «If $f$ is convex, then $g(x) \ge 0$.»", "u"),
    ],
)
def test_a_symbol_that_the_paper_may_have_fixed_is_a_gap(drafts, text, loose):
    assert drafts(text)[0]["gaps"] == [loose]


@pytest.mark.parametrize(
    ("statement", "part"),
    [
        (r"If $f$ is $m$-strongly convex, then it has a unique minimiser $x^*$.", r"\implies v' = x^*"),
        (r"If $f$ is $m$-strongly convex, then $f$ satisfies the PL-inequality for the same $m$.", "2 m"),
        (r"For convex functions $f$ and $h$, the function $g(x) = f(x) + h(x)$ is convex.", r"\vartheta"),
        (DESCENT + r"Then $\{f(x_k)\}$ is non-increasing. The proof is in the appendix.", r"f(x_{k+1}) \le f(x_{k})"),
        (r"If $y \notin C$, then there is a non-zero $v$ such that $\langle v, y \rangle \ge 0$.", r"v \ne 0"),
        (r"Let $C$ be closed and convex. The projection $P_C$ is non-expansive.", r"\le \|u - v\|"),
    ],
)
def test_a_conclusion_in_words_is_drafted_whole(drafts, statement, part):
    (draft,) = drafts(f"«{statement}»")
    assert part in draft["show"] and set(draft["parts"]) <= {"hypothesis"}


@pytest.mark.parametrize(
    ("step", "meant"),
    [
        (r"y = \operatorname{prox}_{\lambda, f}(x)", r"y = \operatorname{prox}_{\lambda f}(x)"),
        (r"y = \mathrm{LMO}_C(x)", r"y \in \arg\min_{v \in C} \langle x, v \rangle"),
    ],
)
def test_the_usual_oracles_are_spelled_out(drafts, step, meant):
    (draft,) = drafts(rf"«Let $f$ be convex and ${step}$. Then $f(y) \le f(x)$.»")
    assert_says(draft, [meant], r"f(y) \le f(x)")


@pytest.mark.parametrize(
    ("statement", "given", "show"),
    [
        (
            r"If $f$ is convex and $0 \in \partial f(x)$, $x$ is a global minimiser.",
            [r"0 \in \partial f(x)"],
            r"\forall u \in \mathbb{R}^d: f(u) \ge f(x)",
        ),
        (
            r"Let $f$ be convex. Then $\|g\| \le 1$ for all $x$ and $g \in \partial f(x)$.",
            [r"g \in \partial f(x)"],
            r"\|g\| \le 1",
        ),
        (
            r"Let $f \in \Gamma_0$, $y = \operatorname{prox}_f(x)$ iff $x - y \in \partial f(y)$.",
            [r"y = \operatorname{prox}_f(x)"],
            r"x - y \in \partial f(y)",
        ),
        (
            r"Let $y = Tx$. Then $y$ satisfies the progress bound $\|Ty - Tx\| \le 1$.",
            ["y = T(x)"],
            r"\|T(y) - T(x)\| \le 1",
        ),
    ],
)
def test_each_formula_gets_its_part(drafts, statement, given, show):
    draft = drafts(f"«{statement}»")[0]
    assert_says(draft, given, show)
    assert set(draft["parts"]) <= {"hypothesis"}


def test_the_step_of_a_single_update_may_be_positive(drafts):
    (draft,) = drafts(r"«Let $f$ be $L$-smooth, $t \le 1/L$ and $y = x - t \nabla f(x)$. Then $f(y) \le f(x)$.»")
    assert draft["offered"] == ["t > 0"]


def test_the_same_assumptions_are_offered_and_leave_a_gap(drafts):
    _, draft = drafts(r"«Let $a > 1$. Then $a > 0$.» «Under the same assumptions, we have $a^2 > a$.»")
    assert (draft["offered"], draft["gaps"]) == (["a > 1"], ["same assumptions"])


@pytest.mark.parametrize("verb", ["converges with rate", "converges with"])
def test_no_link_of_a_concluded_chain_is_assumed(drafts, verb):
    (draft,) = drafts(rf"«Let $a_k = 1/k$. Then it {verb} \[ |a_k| \le 2/k \in O(1/k). \]»")
    assert len(draft["given"]) == 1 and "2/k" in draft["show"]


@pytest.mark.parametrize(
    "statement",
    [
        r"In the convex case, $f(x) \ge f(y)$. In general, $f(x) \ge f(y) - 1$.",
        r"We have $f(x) \ge f(y)$ when $f$ is convex, and $f(x) \ge f(y) - 1$ otherwise.",
    ],
)
def test_a_formula_of_unclear_part_keeps_the_draft_open(drafts, statement):
    assert "either" in drafts(f"«{statement}»")[0]["parts"]


def test_a_class_of_an_earlier_case_is_only_offered_to_the_next(drafts):
    _, draft = drafts(r"«If $f$ is convex then $f(x) \le 1$, while if $f$ is $L$-smooth then $f(x) \le L$.»")
    assert draft["functions"] == {"f": "smooth(L)"} and draft["offered"] == ["f: convex"]


def test_an_average_is_not_the_recurrence_of_the_method(drafts):
    text = r"«Gradient descent with step size $h$ has $f(\bar x_T) \le 1$, where $\bar x_T = \sum_{t=1}^T x_t / T$.»"
    assert any("x_{k+1}" in formula for formula in drafts(text)[0]["given"])


def test_bounds_on_eigenvalues_are_an_order_of_matrices(drafts):
    (draft,) = drafts(r"«Let $A$ be symmetric with eigenvalues in $[m, L]$. Then $x^T A x \le L \|x\|^2$.»")
    assert_says(draft, [r"m I \preceq A \preceq L I"], r"x^T A x \le L \|x\|^2")


def test_a_proof_within_a_statement_is_its_proof(drafts):
    (draft,) = drafts(r"«If $a > 1$, then $a > 0$. \begin{proof} We have \[ a - 1 > 0. \] \end{proof}»")
    assert (draft["show"], draft["steps"]) == ("a > 0", ["a - 1 > 0"])


def test_a_boxed_theorem_has_a_title_and_a_label(drafts):
    (draft,) = drafts(r"\newtcbtheorem{mine}{Lemma}{}{lem} \begin{mine}{Sign}{s} If $a > 1$, then $a > 0$. \end{mine}")
    assert (draft["id"], draft["title"], draft["gaps"]) == ("lem-s", "Lemma (Sign)", [])


def test_an_index_that_a_method_yields_exists(drafts):
    (draft,) = drafts(r"«The method yields a $t$ with $1 \le t \le T$, such that \[ \|x_t\| \le 1/T. \]»")
    assert draft["show"].startswith(r"\exists t") and "forall" not in draft["show"] and "x_t" in draft["show"]


def test_an_assumed_bound_at_a_point_may_be_meant_everywhere(drafts):
    (draft,) = drafts(r"«Assume $\nabla^2 f(x) \succeq 0$. Then $f(y) \ge f(x) + \nabla f(x)^T (y - x)$.»")
    assert [formula[:9] for formula in draft["offered"]] == [r"\forall x"]


@pytest.mark.parametrize(("aside", "parts"), [("error bound", []), ("under the growth condition", ["hypothesis"])])
def test_a_name_in_brackets_is_idle_and_a_condition_is_not(drafts, aside, parts):
    assert drafts(rf"«If $a > 1$, then $a > 0$ ({aside}).»")[0]["parts"] == parts


def test_constants_that_share_one_class_are_not_merged(drafts):
    (draft,) = drafts(r"«Let $f, h$ be $L$-, $M$-smooth. Then $f(x) \le h(x)$.»")
    assert draft["gaps"] and not any(draft["functions"].values())


def test_a_class_of_the_conjugate_is_not_the_functions(drafts):
    (draft,) = drafts(r"«If $\nabla f^*$ is Lipschitz with parameter $L$, then $f(x) \ge 0$.»")
    assert draft["functions"] == {"f": ""} and draft["gaps"]


def test_the_concluded_class_is_no_candidate(drafts):
    assert not drafts(r"We assume that $f$ is convex. «If $f(0) = 0$, then $f$ is convex.»")[0]["offered"]


def test_a_usual_constant_gets_its_class_as_a_candidate_and_stays_a_gap(drafts):
    (draft,) = drafts(r"«If $f$ is convex, then $\|\nabla f(x) - \nabla f(y)\| \le L \|x - y\|$.»")
    assert (draft["offered"], draft["gaps"]) == (["f: smooth(L)"], ["L"])
