"""A LaTeX paper as it stands: its text, its statements and their references. No English is read, and nothing guessed.

project.py       its files, in a folder or an archive
source.py        the files as one text, with the author's macros expanded
definitions.py   the macros and environments that it defines
packages.py      the macros of common packages, from packages.toml
statements.py    the theorem-like environments, their proofs, and the formulas in a passage
citations.py     the passages that labels and tags name
"""
