"""The many ways to write one thing, and the one way that the parser sees."""

from proofs.logic.alphabet import ACCENTS, GREEK, SUBSCRIPTS, SUPERSCRIPTS


def _table(rows: str) -> dict[str, str]:
    return {other: row.split()[0] for row in rows.strip().splitlines() for other in row.split()[1:]}


# On each row, the parser's spelling comes first.
SPELLINGS = {letter: name for name, letter in GREEK.items()} | _table(r"""
    \le \leq \leqslant \leqq ≤ ⩽ ≦
    \ge \geq \geqslant \geqq ≥ ⩾ ≧
    \ne \neq ≠
    < \lt
    > \gt
    = \coloneqq \coloneq \eqqcolon \triangleq ≔
    \preceq \preccurlyeq ⪯ ≼
    \succeq \succcurlyeq ⪰ ≽
    \prec ≺
    \succ ≻
    \in ∈
    \ni ∋
    \notin ∉
    \leftarrow \gets ←
    \to \rightarrow \longrightarrow →
    \mapsto ↦
    \land \wedge ∧ \&
    \lor \vee ∨
    \neg \lnot ¬
    \implies \Rightarrow \Longrightarrow ⟹ ⇒
    \impliedby \Leftarrow \Longleftarrow ⟸ ⇐
    \iff \Leftrightarrow \Longleftrightarrow ⟺ ⇔
    \forall ∀
    \exists ∃
    \nexists ∄
    : \colon \vcentcolon
    - − –
    / ⁄ ∕ \div ÷
    \cdot · ⋅
    \odot ⊙
    \times ×
    * \ast \star ∗ ⋆
    ' \prime ′ ’
    \top \intercal \transp ⊤
    | \vert ∣
    \| \Vert \parallel ‖ ∥
    \{ \lbrace
    \} \rbrace
    [ \lbrack
    ] \rbrack
    \langle ⟨ 〈
    \rangle ⟩ 〉
    \lfloor ⌊
    \rfloor ⌋
    \lceil ⌈
    \rceil ⌉
    \dots \ldots \cdots \dotsc \dotsb …
    \frac \tfrac \dfrac \cfrac \nicefrac
    \sqrt √
    \sum ∑
    \prod ∏
    \infty ∞
    \nabla ∇
    \partial ∂
    \log \ln
    \limsup \varlimsup
    \liminf \varliminf
    \mu µ
    \Delta ∆
    \bar \overline
    \hat \widehat
    \tilde \widetilde
    \mathbf \bm \boldsymbol \pmb \textbf \symbf \symbfup \symbfit \mathbfup \mathbfit
    \mathrm \text \textrm \textnormal \textup \textit \mathit \mathsf \mbox \operatorname
    \mathbb \mathds \symbb
    \mathcal \symcal
    \mathbb{E} 𝔼
    \mathbb{P} ℙ \Pr
    \mathbb{V} 𝕍
    \mathbb{R} ℝ
    \mathbb{Z} ℤ
    \mathbb{N} ℕ
""")

PAIRS = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne", ":=": "=", "=:": "=", r"\not=": r"\ne", r"\not\in": r"\notin"}
PAIRS |= {r"\not\exists": r"\nexists", "==": "=", "..": "..", "...": r"\dots"}

_OPERATORS = "prox arg argmin argmax exp log max min sup inf lim limsup liminf eventually frequently surely span diam"

# Text, in lower case and without its spaces, that is part of the grammar.
WORDS = _table(r"""
    \land and
    \lor or
    \neg not
    \implies implies
    \iff iff ifandonlyif
    \forall forall forevery foreach forany forallintegers foreveryinteger foreachinteger foranyinteger
    : suchthat s.t. sothat
    \exists thereexists thereis forsome
    \eventually foralllarge forlarge forallsufficientlylarge forsufficientlylarge
    \frequently forinfinitelymany forarbitrarilylarge
    \then then
    \if if when whenever provided providedthat aslongas
    \for for
    \otherwise otherwise else
    \as as
    \true true
    \false false
    \mathbb{V} var
    \Pi proj projection
    \log ln
    \det det
    \null null
    \sign sign sgn
""") | {word: "\\" + word for word in _OPERATORS.split()}
ALMOST_SURELY = ("a.s.", "a.s", "almostsurely", "withprobability1", "withprobabilityone", "w.p.1")
WITH_PROBABILITY = ("withprobability", "w.p.", "withprobabilityatleast", "w.p.atleast")

FONTS = (r"\mathbf", r"\mathbb", r"\mathcal", r"\mathscr", r"\mathfrak")
FONT_SWITCHES = {r"\bf": r"\mathbf", r"\rm": r"\mathrm", r"\cal": r"\mathcal"}
SIZES = {rf"\{size}{side}": side for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")} | {
    r"\left": "l",
    r"\right": "r",
    r"\middle": "",
    r"\mleft": "l",
    r"\mright": "r",
}
SIDED = {("|", "l"): r"\lvert", ("|", "r"): r"\rvert", (r"\|", "l"): r"\lVert", (r"\|", "r"): r"\rVert"}
SIDED |= {("<", "l"): r"\langle", (">", "r"): r"\rangle"}

SPACES = frozenset((r"\;", r"\:", r"\>", "~", "$", r"\[", r"\]", r"\(", r"\)", "\\ ", r"\enspace", r"\thickspace"))
_LAYOUT = r"""\, \! \displaystyle \textstyle \scriptstyle \limits \nolimits \nonumber \notag
    \thinspace \allowbreak \qedhere \xspace \noindent \medspace \negthinspace \relax \protect"""
INVISIBLE = frozenset(_LAYOUT.split()) | {"\\\n", "\u200b", "\ufeff", "\u2061", "\u2062"}
BREAKS = ("\\\\", r"\quad", r"\qquad")
DROPPED = (r"\label", r"\tag", r"\hspace", r"\vspace", r"\phantom", r"\hphantom", r"\vphantom", r"\color", r"\mspace")
WRAPPERS = (r"\boxed", r"\ensuremath", r"\mathop", r"\smash", r"\lefteqn", r"\mathbin", r"\mathrel", r"\mathord")
DISPLAYS = ("equation", "align", "aligned", "split", "multline", "multlined", "gather", "gathered", "eqnarray")

ORDERS = (r"\le", "<", r"\ge", ">")
RELATIONS = (*ORDERS, "=", r"\ne", r"\preceq", r"\prec", r"\succeq", r"\succ", r"\in", r"\notin", r"\to")
CONNECTIVES = (r"\land", r"\lor", r"\implies", r"\impliedby", r"\iff")
QUANTIFIERS = (r"\forall", r"\exists", r"\eventually", r"\frequently")

PROJECTIONS = (r"\Pi", r"\pi", "P", r"\mathcal{P}", r"\mathbf{P}")

RAISED = {small: plain for plain, small in SUPERSCRIPTS.items()}
LOWERED = {small: plain for plain, small in SUBSCRIPTS.items()}
COMBINING = {mark: name for name, mark in ACCENTS.items()}

_OTHERS = (
    r"\leftarrow",
    r"\xrightarrow",
    r"\begin",
    r"\end",
    r"\mid",
    r"\underbrace",
    r"\overbrace",
    r"\stackrel",
    r"\rm",
    r"\bf",
)
_GROUPS = (SPELLINGS, SPELLINGS.values(), WORDS.values(), SIDED.values(), FONTS, SIZES, INVISIBLE, SPACES, BREAKS)
COMMANDS = frozenset(
    word
    for group in (*_GROUPS, DROPPED, WRAPPERS, ACCENTS, _OTHERS)
    for word in group
    if word[0] == "\\" and word[1:].isalpha()
)
