"""`proofs import` on wordings that are easily misread: each is drafted as it is meant, or is a gap."""

import re

import pytest
from drafting import assert_says, terms

TRIANGLE = r"«$|a - b| \le |a| + |b|$»"
NULL = r"a_k \to 0 \text{ as } k \to \infty"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"$a_k \to 0$ as $k \to \infty$", NULL),
        (r"$a_k \rightarrow 0$ when $k \rightarrow +\infty$", NULL),
        (r"\[ a_k \to 0 \] as $k$ tends to infinity", NULL),
        (r"\[ a_k \to 0, \quad k \to \infty \]", NULL),
        (r"\[ a_k \to 0 \quad (k \to \infty) \]", NULL),
        (r"$a_k$ converges to $0$ as $k \to \infty$", NULL),
        (r"$\lim_{k \to \infty} a_k = 0$ as $k \to \infty$", NULL),
        (r"$a_k = O(1/k)$ ($k \to \infty$)", "a_k = O(1/k)"),
        (r"as $k \to \infty$, $a_k \to 0$ and $b_k \to 1$", rf"({NULL}) \land (b_k \to 1)"),
        (r"$a_k \to 0$ as $k \to \infty$ and $b_n \to 1$ as $n \to \infty$", rf"({NULL}) \land (b_n \to 1)"),
        (r"$a_{k+n} \to 0$ as $n \to \infty$", r"\forall k \ge 0: \lim_{n \to \infty} a_{k+n} = 0"),
    ],
)
def test_a_limit_in_two_formulas_is_one_conclusion(drafts, written, meant):
    (draft,) = drafts(f"«Then {written}.»")
    assert terms(draft, [draft["show"]]) == terms(draft, [meant])
    assert set(draft["parts"]) <= {"hypothesis"}


def test_a_limit_in_two_formulas_is_one_hypothesis(drafts):
    (draft,) = drafts(r"«If $a_k \to 0$ as $k \to \infty$, then $a_k^2 \to 0$.»")
    assert_says(draft, [NULL], r"a_k^2 \to 0")


@pytest.mark.parametrize("written", [r"$t^2 \to 0$ as $t \to 0$", r"$a_k \le 1$ as $k \to \infty$"])
def test_a_limit_that_cannot_be_stated_is_a_gap(drafts, written):
    (draft,) = drafts(f"«Then {written}.»")
    assert "show" not in draft
    assert draft["gaps"][:1] == [written.replace("$ as $", r" \text{ as } ").strip("$")]


@pytest.mark.parametrize(
    ("written", "given", "show"),
    [
        (
            r"Then $f^N_{\mathrm{best}} \le f(x_1)$, where $f_{\mathrm{best}}^N = \min_{1 \le k \le N} f(x_k)$.",
            [r"f_{best}^{(N)} = \min_{1 \le k \le N} f(x_k)", r"N \ge 1"],
            r"f_{best}^{(N)} \le f(x_1)",
        ),
        (
            r"Let $r_{\text{avg}}^0 = 1$. Then $r^{k+1}_{\text{avg}} \le r^k_{\text{avg}}$.",
            ["r_{avg}^{(0)} = 1"],
            r"\forall k \ge 0: r_{avg}^{(k+1)} \le r_{avg}^{(k)}",
        ),
        (r"Let $q > 0$. Then $\Delta^k \le q^k \Delta^0$.", ["q > 0"], r"\forall k \ge 0: \Delta_k \le q^k \Delta_0"),
    ],
)
def test_a_superscript_that_is_an_index(drafts, written, given, show):
    (draft,) = drafts(f"«{written}»")
    assert_says(draft, given, show)
    assert re.search(r"[_^]k", draft["reals"])


def test_an_index_starts_after_a_later_zero_divisor(drafts):
    (draft,) = drafts(r"«Let $a_0 = 1$. Then $a_n \le \frac{1}{n - 1}$.»")
    assert_says(draft, ["a_0 = 1"], r"\forall n \ge 2: a_n \le \frac{1}{n - 1}")


def test_an_undefined_best_value_is_a_sequence(drafts):
    (draft,) = drafts(r"«Then $f^N_{\mathrm{best}} \le 1/N$.»")
    assert draft["reals"] == "f_{best}^N"
    assert draft["gaps"] == ["f_{best}^k"]


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("If $C$ is a subspace, then", "subspace"),
        ("Suppose that $x$ is a saddle point. Then", "saddle"),
        ("Let $f$ be convex and even. Then", "even"),
        ("Let $f$ be a function with no critical points. Then", "no critical points"),
        ("Whenever $x$ and $y$ are orthogonal, we have", "orthogonal"),
        ("If the sequence converges, then", "converges"),
        ("Let $x$ be such that the method stops. Then", "stops"),
        ("For any unit vector $x$, we have", "unit"),
        (r"If $\|x\| \le 1$ and the method terminates, then", "terminates"),
        (r"If $f$ is coercive and $\|x\| \le 1$, then", "coercive"),
        (r"Let $x$ be a unit vector, i.e., $\|x\| = 1$. Then", None),
        ("Let $f$ be a proper closed convex function, and let $x, y$ be two arbitrary points. Then", None),
        ("Suppose that $f$ is of class $C^1$, and $T$ is the total number of steps. Then the following holds.", None),
    ],
)
def test_a_condition_in_words_is_a_gap(drafts, condition, words):
    (draft,) = drafts(rf"«{condition} \[ \|x\| \le \|y\|. \]»")
    assert draft["gaps"] == [words] * bool(words)
    assert draft["show"] == r"\|x\| \le \|y\|"


def test_a_later_condition_in_words_has_its_own_draft(drafts):
    first, second = drafts(r"«We have $\|x\| \ge 0$. If $x$ is trivial, then $\|x\| = 0$.»")
    assert (first["show"], second["show"]) == (r"\|x\| \ge 0", r"\|x\| = 0")
    assert (first["gaps"], second["gaps"]) == ([], ["trivial"])


def test_a_standing_condition_in_words_is_an_unread_candidate_where_its_symbol_is(drafts):
    text = drafts(r"We assume that $C$ is a subspace. «$\|\Pi_C(x)\| \le \|x\|$» «$a \le |a|$»")[0]["text"]
    assert ["not read: these words" in part for part in text.split("[[claim]]")[1:]] == [True, False]


@pytest.mark.parametrize(
    "written",
    [
        r"Assume \[ a \ge 1. \] Then the method stops.",
        r"Suppose that $a \ge 1$. In this case the method stops.",
        r"Let \[ a \ge 1. \] It follows that the method stops.",
        r"If \[ a \ge 1, \] the method stops.",
        r"Whenever \[ a \ge 1 \] holds, the method stops.",
    ],
)
def test_a_hypothesis_does_not_stand_in_for_a_conclusion_in_words(drafts, written):
    (draft,) = drafts(f"«{written}»")
    assert draft["given"] == [r"a \ge 1"] and "show" not in draft
    assert "either" in draft["parts"]


@pytest.mark.parametrize(
    ("given", "words", "show"),
    [
        (r"\nabla f(x) = 0", "$x$ is a minimizer of $f$", r"\forall u \in \mathbb{R}^d: f(u) \ge f(x)"),
        ("b = 1 + a^2", "$b$ is positive", "b > 0"),
        (r"A \succeq I", "$A$ is positive definite", r"A \succ 0"),
    ],
)
def test_a_conclusion_in_words_is_spelled_out(drafts, given, words, show):
    (draft,) = drafts(rf"«Assume \[ {given}. \] Then {words}.»")
    assert_says(draft, [given], show)
    assert "minimiser" not in str(draft.get("functions"))


@pytest.mark.parametrize(
    ("written", "show"),
    [
        (r"there is $c > 1$ such that $a \le c^2$", r"\exists c > 1: a \le c^2"),
        (r"$a \le c^2$ for some $c > 1$", r"\exists c > 1: a \le c^2"),
        (r"\[ \exists c > 1: a \le c^2 \]", r"\exists c > 1: a \le c^2"),
        (r"there exists $c$ such that $a \le c^2$, where $c < 1$", r"\exists c: a \le c^2 \land c < 1"),
        (r"there is a positive constant $c$ such that $a \le c^2$", r"\exists c: c > 0 \land a \le c^2"),
    ],
)
def test_a_witness_hides_the_symbol_of_its_name(drafts, written, show):
    (draft,) = drafts(rf"«Let $a \le c$. Then {written}.»")
    assert_says(draft, [r"a \le c"], show)


def test_a_minimiser_that_exists_is_not_the_one_in_use(drafts):
    (draft,) = drafts(
        r"«Let $x^* \in \arg\min_x f(x)$. Then $f(y) \ge f(x^*)$."
        r" Moreover, there exists $x^* \in \arg\min_x f(x)$ such that $x_k \to x^*$.»"
    )
    show = r"f(y) \ge f(x^*) \land (\exists x^* \in \arg\min_x f(x): x_k \to x^*)"
    assert_says(draft, [r"x^* \in \arg\min_x f(x)"], show)


@pytest.mark.parametrize(
    ("written", "show"),
    [
        ("there exists", r"\exists x^*: \nabla f(x^*) = 0"),
        ("there is a minimizer", r"\exists x^*: (\forall u \in \mathbb{R}^d: f(u) \ge f(x^*)) \land \nabla f(x^*) = 0"),
        ("$f$ has a minimizer", r"\exists x^*: (\forall u \in \mathbb{R}^d: f(u) \ge f(x^*)) \land \nabla f(x^*) = 0"),
    ],
)
def test_what_is_to_exist_is_not_assumed(drafts, written, show):
    (draft,) = drafts(rf"«Let $f$ be convex. Then {written} $x^*$ such that $\nabla f(x^*) = 0$.»")
    assert_says(draft, [], show)
    assert draft["functions"] == {"f": "convex"}


def test_the_range_of_a_witness_with_a_value_is_to_be_shown(drafts):
    (draft,) = drafts(r"«There exists $c > 0$ such that $a \le c$, where $c = 2 a$.»")
    assert_says(draft, ["c = 2 a"], r"a \le c \land c > 0")


@pytest.mark.parametrize("more", [r" whenever $\|x\| < c$.", r". Moreover, we have $f(y) \le c$."])
def test_a_witness_outside_its_quantifier_is_a_gap(drafts, more):
    (draft,) = drafts(rf"«Then there exists $c > 0$ such that $f(x) \le c${more}»")
    assert "c is also used outside its quantifier" in draft["text"]
    assert "c > 0" not in draft["given"]


@pytest.mark.parametrize(
    "words",
    [
        r"Without loss of generality, $a \ge b$.",
        r"WLOG let $a = b$.",
        r"Since $|c| = |-c|$, we may assume $a \ge b$.",
        r"By symmetry, suppose \[ a \ge b. \]",
        r"It suffices to treat the case $a \ge b$.",
        r"Case 1: $a \ge b$.",
        r"If $a$ is larger,",
    ],
)
def test_a_line_after_a_supposition_is_no_step(drafts, words):
    (draft,) = drafts(rf"{TRIANGLE}\begin{{proof}} Now \[ a \le |a|. \] {words} \[ |a - b| = a - b \] \end{{proof}}")
    assert (draft["given"], draft["steps"]) == ([], [r"a \le |a|"]) and "#   '|a - b| = a - b'" in draft["text"]
