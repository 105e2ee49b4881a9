"""`proofs check --drafts`: what a draft's candidates and gaps do to its verdict."""

import json

import pytest

from proofs.cli import main

DESCENT = r"""
reals = 'L, \gamma'
vectors = 'x, y'
functions = { f = 'smooth(L)' }
given = ['y = x - \gamma \nabla f(x)']
show = 'f(y) \le f(x)'
"""
FALSE, TRUE = "reals = 'a, b'\nshow = 'a > 1'\n", "reals = 'a'\nshow = 'a^2 \\ge 0'\n"


def table(key, **values):
    return f"[[claim.{key}]]\n" + "".join(f"{name} = {json.dumps(value)}\n" for name, value in values.items())


DRAFTS = {
    "alone": TRUE + table("candidates", given="a > 0"),
    "needy": DESCENT
    + table("candidates", quote="convex")
    + "functions = { f = 'convex' }\n"
    + table("candidates", given=r"\gamma > 0", quote="positive", line=3)
    + table("candidates", given=r"\gamma \le 1/L", quote="short", line=7),
    "false": FALSE + "candidates = ['a > 0']\n",
    "hidden": FALSE + table("gaps", quote="a is large", line=2),
    "partial": TRUE + table("gaps", quote="the method stops", part="conclusion"),
    "rivals": FALSE + table("candidates", given="a = 0", defines="a") + table("candidates", given="a = 2", defines="a"),
    "clashing": FALSE + "candidates = ['a > 2', 'a < 0']\n",
    "unmet": FALSE + table("candidates", given="a = 0", defines="a") + table("candidates", given="a = 1", defines="a"),
    "undefined": FALSE + "candidates = ['a > 1 / b']\n",
    "quoted": FALSE + table("hypotheses", given="a > 2", quote="large"),
    "wordy": "reals = 'a'\n",
    "unfinished": "show = 'a >'\n",
}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("drafts") / "claims.toml"
    path.write_text("".join(f"[[claim]]\nid = '{name}'\ndraft = true\n{text}" for name, text in DRAFTS.items()))
    return path


def checked(capsys, *words):
    main(["check", *map(str, words), "--format", "json", "--jobs", "1", "--timeout", "60"])
    return {result["id"]: result for result in json.loads(capsys.readouterr().out)["claims"]}


def test_each_kind_of_provisional_verdict(path, capsys):
    results = checked(capsys, path, "--drafts")
    found = {name: (r["verdict"], [f for need in r["needs"] for f in need["formulas"]]) for name, r in results.items()}
    assert found == {
        "alone": ("proved", []),
        "needy": ("open", [r"\gamma > 0", r"\gamma \le 1/L"]),
        "false": ("refuted", []),
        "hidden": ("open", []),
        "partial": ("open", []),
        "rivals": ("open", ["a = 2"]),
        "clashing": ("open", ["a > 2"]),
        "unmet": ("open", []),
        "undefined": ("open", []),
        "quoted": ("proved", []),
        "wordy": ("open", []),
        "unfinished": ("open", []),
    }
    assert all(result["provisional"] for result in results.values())
    assert [(need["line"], need["quote"]) for need in results["needy"]["needs"]] == [(3, "positive"), (7, "short")]
    assert "a is large" in results["hidden"]["message"] and results["hidden"]["counterexample"] is None
    assert "cannot be read" in results["unfinished"]["message"]


def test_without_the_option_a_draft_stays_open(path, capsys):
    results = checked(capsys, path)
    assert {(result["verdict"], result["provisional"]) for result in results.values()} == {("open", False)}
    assert "unknown symbol a" in results["unfinished"]["message"]


def test_a_confirmed_claim_assumes_no_candidate_and_must_be_whole(tmp_path, capsys):
    path = tmp_path / "claims.toml"
    path.write_text("".join(f"[[claim]]\nid = '{name}'\n{DRAFTS[name]}" for name in ("clashing", "partial", "quoted")))
    verdicts = {name: result["verdict"] for name, result in checked(capsys, path, "--drafts").items()}
    assert verdicts == {"clashing": "refuted", "partial": "open", "quoted": "proved"}
