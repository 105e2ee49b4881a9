"""A size for each kind of atom that brings a program's numbers near 1, whatever units the claim has."""

from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray

from proofs.search.polynomials.rational import Floats


def balanced(
    quadratic: Floats, linear: Floats, vectors: Sequence[object], values: Sequence[object]
) -> tuple[Floats, Floats]:
    """From the rows and the kinds: by least squares on the logarithm of each row's largest entry of each kind."""
    masks, slots = _masks(vectors), _masks(values)
    unit = np.eye(len(masks) + len(slots))
    blocks = [
        (unit[a] + unit[b], abs(quadratic[:, masks[a]][:, :, masks[b]]).max(axis=(1, 2)))
        for a, b in combinations_with_replacement(range(len(masks)), 2)
    ]
    blocks += [(unit[len(masks) + a], abs(linear[:, mask]).max(axis=1)) for a, mask in enumerate(slots)]
    powers, sizes = (np.array(part) for part in zip(*blocks, strict=True))
    tables = [np.column_stack([powers[row > 0], -np.log(row[row > 0])]) for row in sizes.T if row.any()]
    centred = np.vstack([np.zeros(len(unit) + 1), *(table - table.mean(axis=0) for table in tables)])
    logarithms = np.linalg.lstsq(centred[:, :-1], centred[:, -1], rcond=1e-9)[0]
    scales = np.exp2(np.round(logarithms / np.log(2)))  # powers of 2 add no digits to an exact worst case
    return scales[: len(masks)] @ masks, scales[len(masks) :] @ slots


def _masks(kinds: Sequence[object]) -> NDArray[np.bool_]:
    distinct = dict.fromkeys(kinds)
    return np.array([[kind == one for kind in kinds] for one in distinct], dtype=bool).reshape(
        len(distinct), len(kinds)
    )
