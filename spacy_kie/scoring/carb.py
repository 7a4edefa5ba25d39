"""CaRB's metric (Bhardwaj, Aggarwal and Mausam, 2019), with its one-to-one variant."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..openie.plain import PlainTuple

_FORMS_OF_BE = frozenset("be is am are was were been being".split())
_SPEECH = ("said", "told", "added", "adds", "says")

Matrix = NDArray[np.float64]


class _Bags(NamedTuple):
    relation: Counter[str]
    arguments: list[Counter[str]]  # the first, and all the others as one

    @classmethod
    def of(cls, plain: PlainTuple) -> "_Bags":
        first, rest = plain.arguments[:1], plain.arguments[1:]
        arguments = [*first, " ".join(rest)] if rest else first
        return cls(Counter(plain.relation.split()), [Counter(a.split()) for a in arguments])


def _overlap(gold: _Bags, found: _Bags) -> tuple[float, float]:
    shared = (gold.relation & found.relation).total()
    if found.relation["be"] > gold.relation["be"] and not _FORMS_OF_BE.isdisjoint(gold.relation):
        shared += 1
    if not shared or len(found.arguments) < len(gold.arguments):
        return 0.0, 0.0
    pairs = list(zip(gold.arguments, found.arguments, strict=False))
    shared += sum((ours & theirs).total() for ours, theirs in pairs)
    found_size = found.relation.total() + sum(theirs.total() for _, theirs in pairs)
    gold_size = gold.relation.total() + sum(ours.total() for ours, _ in pairs)
    return shared / found_size, shared / gold_size


def pair_scores(gold: Sequence[PlainTuple], found: Sequence[PlainTuple]) -> tuple[Matrix, Matrix]:
    """The precision and the recall of each pair, as [gold, found]."""
    scores = np.zeros((2, len(gold), len(found)))
    found_bags = list(map(_Bags.of, found))
    for row, right in enumerate(gold):
        ours, is_speech = _Bags.of(right), any(verb in right.relation for verb in _SPEECH)
        for column, theirs in enumerate(found_bags):
            best = _overlap(ours, theirs)
            if is_speech:
                best = max(best, _overlap(ours, _Bags(theirs.relation, theirs.arguments[::-1])))
            scores[:, row, column] = best
    return scores[0], scores[1]


def greedy_match(scores: Matrix) -> NDArray[np.float64]:
    """What each column gets, when the best free pair is taken again and again."""
    free, taken = scores.copy(), np.zeros(scores.shape[1])
    for _ in range(min(scores.shape)):
        row, column = np.unravel_index(free.argmax(), free.shape)
        taken[column] = free[row, column]
        free[row], free[:, column] = -1, -1
    return taken


@dataclass(frozen=True)
class Curve:
    """Precision and recall at each distinct score, from the lowest."""

    thresholds: Matrix
    precision: Matrix
    recall: Matrix

    @cached_property
    def f1(self) -> Matrix:
        return 2 * self.precision * self.recall / np.maximum(self.precision + self.recall, 1e-12)

    def summary(self) -> dict[str, float]:
        """`f` is at the best threshold, which is CaRB's figure; `all_f` counts every tuple."""
        if not len(self.thresholds):
            return dict.fromkeys(
                ("p", "r", "f", "threshold", "auc", "all_p", "all_r", "all_f"), 0.0
            )
        precision, recall = np.append(self.precision, 1), np.append(self.recall, 0)
        best = self.f1.argmax()
        figures = {
            "p": precision[best],
            "r": recall[best],
            "f": self.f1[best],
            "threshold": self.thresholds[best],
            "auc": -np.diff(recall) @ (precision[:-1] + precision[1:]) / 2,
            "all_p": precision[0],
            "all_r": recall[0],
            "all_f": self.f1[0],
        }
        return {name: float(value) for name, value in figures.items()}


def carb_curves(
    sentences: Iterable[tuple[Sequence[PlainTuple], Sequence[PlainTuple]]],
) -> tuple[Curve, Curve]:
    """From each sentence's gold and found tuples: the usual curve, and the one-to-one curve."""
    # What each sentence adds to the sums when the threshold falls to one of its scores.
    levels, gains, n_gold = [], [np.zeros((0, 4))], 0
    for gold, found in sentences:
        n_gold += len(gold)
        precisions, recalls = pair_scores(gold, found)
        scores = np.array([1.0 if one.score is None else one.score for one in found])
        sums = [(0.0, 0.0, 0.0, 0.0)]
        for level in np.unique(scores)[::-1]:
            p, r = precisions[:, scores >= level], recalls[:, scores >= level]
            levels.append(level)
            sums.append(
                (p.shape[1], greedy_match(p).sum(), r.max(axis=1).sum(), greedy_match(r).sum())
            )
        gains.append(np.diff(sums, axis=0))
    thresholds, places = np.unique(levels, return_inverse=True)
    totals = np.zeros((len(thresholds), 4))
    np.add.at(totals, places.astype(np.int64), np.concatenate(gains))
    count, right, covered, matched = totals[::-1].cumsum(axis=0)[::-1].T
    usual, strict = (
        Curve(thresholds, right / count, r / max(n_gold, 1)) for r in (covered, matched)
    )
    return usual, strict
