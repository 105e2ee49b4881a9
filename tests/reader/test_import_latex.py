"""Copies of built-in commands, the macros of packages, and notation for transposes, segments and extrema."""

import pytest
from drafting import assert_says, terms

from proofs.reader import ReadError
from proofs.reader.paper.readings import likeliest
from proofs.reader.tex.source import read_paper

BOXED = r"\def\hook#1#2{\setbox2=\hbox{$#1\plain{#2\;}$}\dimen2=\ht2 \advance\dimen2-0.1\ht2 \box2\vrule height\dimen2}"
PHYSICS = r"\usepackage{physics}"
POINTS = {"vectors": "x, y, z, l, u, x_{min}", "reals": "t, w"}


@pytest.mark.parametrize(
    ("preamble", "typed", "printed"),
    [
        (r"\let\plain\sqrt \def\sqrt{\mathpalette\hook}" + BOXED, r"\sqrt{a}", r"\sqrt{a}"),
        (r"\let\plain\sqrt \renewcommand\sqrt[2][]{\plain[#1]{#2\,}}", r"\sqrt{a} \sqrt[3]{a}", r"\sqrt{a}\sqrt[3]{a}"),
        (r"\let\plain\sqrt \def\sqrt#1{2\plain{#1}}", r"\sqrt{a}", r"2\sqrt{a}"),
        (r"\let\plain\frac \def\frac#1#2{\plain{#2}{#1}}", r"\frac{a}{b}", r"\frac{b}{a}"),
        (r"\let\plain\le \let\again\plain \def\le{<}", r"a \again b \le c", r"a \le b < c"),
        (r"\let\plain\footnote \def\footnote#1{\plain{See #1}}", r"a\footnote{b}", "a"),
        (PHYSICS, r"\norm\Big{\vb*{x}} \abs*{a} \vb y", r"\lVert\mathbf{x}\rVert \lvert a\rvert \mathbf{y}"),
        (PHYSICS, r"\grad{f(x)} \vdot \grad f(y) \laplacian{f}", r"\nabla f(x) \cdot \nabla f(y) \nabla^2 f"),
        (PHYSICS, r"\ip{x}{y} + \ip{x}", r"\langle x \mid y\rangle + \langle x \mid x\rangle"),
        (PHYSICS, r"\pdv{t} \pdv[2]{f}{t}", r"\frac{\partial}{\partial t} \frac{\partial^{2} f}{\partial t^{2}}"),
        (PHYSICS, r"\qty(a) \qty{b} \order{k} \qq{if}", r"(a) \{b\} \mathcal{O}(k) \quad\text{if}\quad"),
        (PHYSICS + r"\renewcommand\ip[1]{(#1)}" + PHYSICS, r"\ip{a}{b}", "(a){b}"),
        (PHYSICS + r"\let\inner\ip \let\ip\relax", r"\inner{a}{b}", r"\langle a \mid b\rangle"),
        (r"\usepackage{commath}", r"\intoc{0, 1} \norm[2]{x}", r"(0, 1] \lVert x\rVert"),
        ("", r"\grad f", r"\grad f"),
    ],
)
def test_a_macro_becomes_what_it_prints(tmp_path, preamble, typed, printed):
    (tmp_path / "p.tex").write_text(f"{preamble} ${typed}$")
    assert "".join(read_paper(tmp_path / "p.tex").text.split()) == "".join(f"${printed}$".split())


def test_a_local_file_comes_before_the_package_of_its_name(tmp_path):
    (tmp_path / "physics.sty").write_text(r"\providecommand\order[1]{o(#1)}")
    (tmp_path / "p.tex").write_text(PHYSICS + r"\order{k}")
    assert read_paper(tmp_path / "p.tex").text.strip() == "o(k)"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (r"v^{(k)\top} v^{(k+1)} \le 1", r"\langle v^{(k)}, v^{(k+1)} \rangle \le 1"),
        (r"v^{(k)^\top} v^{(k)} \le v^{(k+1)T} v^{(k)}", r"v^{(k)} \cdot v^{(k)} \le v^{(k+1)} \cdot v^{(k)}"),
        (r"x_k^{*\top} y \le x^{*\top}_k z", r"x_k^* \cdot y \le x_k^* \cdot z"),
        (r"{x^k}^\top y \le x^{k+1\top} y", r"x^k \cdot y \le x^{k+1} \cdot y"),
    ],
)
def test_a_transpose_within_a_superscript(drafts, typed, meant):
    (draft,) = drafts(f"«For all $k \\ge 0$ we have ${typed}$.»")
    assert_says(draft, [], rf"\forall k \ge 0: {meant}")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (r"\langle x | y \rangle \le \|x\| \|y\|", r"\langle x, y \rangle \le \|x\| \|y\|"),
        (r"\symbf{x} \cdot \symbf{x} \ge 0", r"\mathbf{x} \cdot \mathbf{x} \ge 0"),
        (r"\text{total loss} = a^2 + b^2 \ge 0", r"a^2 + b^2 \ge 0"),
        (r"\max_{\|x\| \le 1} f(x) \ge f(0)", r"\max_{x \in \mathbb{R}^d, \|x\| \le 1} f(x) \ge f(0)"),
        (r"\min_{\|x\|_{\infty} < 1} f(x) \le 0", r"\min_{x \in \mathbb{R}^d, \|x\|_\infty < 1} f(x) \le 0"),
        (r"\min_{s \in C} \langle s, y \rangle \le 1", r"\min_{s \in C} s \cdot y \le 1"),
        (r"\min_{0 \le k \le 5} g_k \le 1", r"\min_{0 \le k \le 5} g_k \le 1"),
    ],
)
def test_a_conclusion_is_read(drafts, typed, meant):
    (draft,) = drafts(f"«We have ${typed}$.»")
    assert_says(draft, [], meant)


@pytest.mark.parametrize("formula", [r"\mu^{(k+1)T} a", r"q^{(k+1)T} a", r"e^{x^\top y}", r"A^{-\top} x"])
def test_an_exponent_is_left_as_it_is(formula):
    assert likeliest(formula).text == formula


def test_a_segment_between_points():
    meant = r"\exists t \in [0, 1]: z = x + t (y - x)"
    assert terms(POINTS, [r"z \in [x, y]"]) == terms(POINTS, [meant])
    reals = {"reals": "x, y, z"}
    assert terms(reals, [r"z \in [x, y]"]) == terms(reals, [r"x \le z \le y"])


@pytest.mark.parametrize("formula", [r"z \in [l, u]", r"z \in [x_{min}, y]", r"z \in [0, y]", r"z \in [w, y]"])
def test_what_may_be_a_box_is_refused(formula):
    with pytest.raises(ReadError):
        terms(POINTS, [formula])
