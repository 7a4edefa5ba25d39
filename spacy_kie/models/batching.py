"""Group sequences of like length, so that little time goes into padding."""

from collections.abc import Iterator

import numpy as np

from ..text.layout import Ints


def batches_by_length(lengths: Ints, max_size: int, max_padding: int) -> Iterator[Ints]:
    """Indices into `lengths`, longest first. Sizes count padded positions."""
    order = np.argsort(-lengths, kind="stable")
    start = longest = padding = 0
    for index, length in enumerate(lengths[order].tolist()):
        padding += longest - length
        if index == 0 or padding > max_padding or (index + 1 - start) * longest > max_size:
            if index:
                yield order[start:index]
            start, longest, padding = index, length, 0
    if len(order):
        yield order[start:]
