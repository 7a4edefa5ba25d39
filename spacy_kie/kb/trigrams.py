"""Character trigram tf-idf over millions of names.

A search reads the postings of the query's rarest trigrams up to a budget, and then takes the exact
cosine of the names that they favour. A trigram counts once in a name.
"""

from threading import local
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .arrays import ArrayFile, Arrays

_N_TRIGRAMS = 1 << 18  # three symbols of six bits
_MIN_TRIGRAMS = 3  # read whatever their length, so that common words are found too


@njit(cache=True, inline="always")
def _symbol(byte: int) -> int:
    if 97 <= byte <= 122:
        return byte - 96
    if 48 <= byte <= 57:
        return byte - 21
    return 0 if byte == 32 else 37 + byte % 27


@njit(cache=True)
def _trigrams(text: Any, start: int, end: int, seen: Any, found: Any) -> int:
    """Put the distinct trigrams of a name, with a space at each end, in `found`; count them."""
    count = code = 0
    for position in range(start, end + 1):
        code = (code << 6 | (_symbol(text[position]) if position < end else 0)) & (_N_TRIGRAMS - 1)
        if position > start and not seen[code] and count < len(found):
            seen[code], found[count] = True, code
            count += 1
    for index in range(count):
        seen[found[index]] = False
    return count


@njit(cache=True)
def _index(text: Any, starts: Any) -> tuple[Any, Any, Any, Any]:
    n_names = len(starts) - 1
    seen, found = np.zeros(_N_TRIGRAMS, np.bool_), np.empty(256, np.int32)
    counts = np.zeros(_N_TRIGRAMS + 1, np.int64)
    for name in range(n_names):
        for index in range(_trigrams(text, starts[name], starts[name + 1], seen, found)):
            counts[found[index] + 1] += 1
    weights = ((np.log((1 + n_names) / (1 + counts[1:])) + 1) ** 2).astype(np.float32)
    bounds = np.cumsum(counts)
    postings, ends = np.empty(bounds[-1], np.int32), bounds.copy()
    norms = np.zeros(n_names, np.float32)
    for name in range(n_names):
        for index in range(_trigrams(text, starts[name], starts[name + 1], seen, found)):
            postings[ends[found[index]]] = name
            ends[found[index]] += 1
            norms[name] += weights[found[index]]
    return bounds, postings, weights, np.sqrt(norms)


@njit(cache=True)
def _search(
    query: Any, index: Any, scratch: Any, budget: int, shortlist: int, limit: int
) -> tuple[Any, Any]:
    text, starts, bounds, postings, weights, norms = index
    seen, asked, sums = scratch
    found = np.empty(256, np.int32)
    wanted = found[: _trigrams(query, 0, len(query), seen, found)].copy()
    total = np.float32(0)
    for trigram in wanted:
        asked[trigram] = weights[trigram]
        total += weights[trigram]

    sizes = bounds[wanted + 1] - bounds[wanted]
    touched = np.empty(min(sizes.sum(), len(norms)) + 1, np.int32)
    n_touched = n_read = spent = 0
    for _ in range(len(wanted)):
        rarest = sizes.argmin()
        trigram, size = wanted[rarest], sizes[rarest]
        sizes[rarest] = len(norms) + 1
        if spent + size > budget and n_read >= _MIN_TRIGRAMS:
            break
        weight = np.uint16(weights[trigram] / 2 + 1)
        for name in postings[bounds[trigram] : bounds[trigram + 1]]:
            touched[n_touched] = name
            n_touched += sums[name] == 0
            sums[name] += weight
        spent += size
        n_read += size > 0

    # A histogram of the partial scores tells which names make the shortlist.
    levels, histogram = np.empty(n_touched, np.uint8), np.zeros(256, np.int64)
    query_norm = np.sqrt(total)
    for place in range(n_touched):
        name = touched[place]
        share = 2 * sums[name] / (query_norm * max(norms[name], 0.8 * query_norm))
        levels[place], sums[name] = min(255, int(255 * share)), 0
        histogram[levels[place]] += 1
    cut, room = 255, shortlist
    while cut > 0 and histogram[cut] < room:
        room -= histogram[cut]
        cut -= 1

    names, cosines = np.full(limit, -1, np.int32), np.zeros(limit, np.float32)
    for place in range(n_touched):
        if levels[place] > cut or levels[place] == cut and room > 0:
            room -= levels[place] == cut
            name, shared = touched[place], np.float32(0)
            for position in range(_trigrams(text, starts[name], starts[name + 1], seen, found)):
                shared += asked[found[position]]
            worst, cosine = cosines.argmin(), shared / (query_norm * norms[name])
            if cosine > cosines[worst]:
                names[worst], cosines[worst] = name, cosine
    for trigram in wanted:
        asked[trigram] = 0
    return names, cosines


def index_trigrams(text: NDArray[np.uint8], starts: NDArray[np.int64]) -> Arrays:
    parts = ("bounds", "postings", "weights", "norms")
    return {f"trigrams.{p}": array for p, array in zip(parts, _index(text, starts), strict=True)}


class TrigramIndex:
    def __init__(self, file: ArrayFile):
        parts = ("trigrams.bounds", "trigrams.postings", "trigrams.weights", "trigrams.norms")
        self._index = tuple(file[name] for name in ("aliases.values", "aliases.starts", *parts))
        self._size = len(file["trigrams.norms"])
        self._thread = local()

    def search(self, text: str, limit: int, exhaustive: bool = False) -> list[tuple[float, int]]:
        """The cosines and rows of the most similar aliases, best first."""
        if not hasattr(self._thread, "scratch"):
            sizes = ((_N_TRIGRAMS, np.bool_), (_N_TRIGRAMS, np.float32), (self._size, np.uint16))
            self._thread.scratch = tuple(np.zeros(size, dtype) for size, dtype in sizes)
        budget = 2**62 if exhaustive else max(3_000, self._size // 100)
        shortlist = 5_000 if exhaustive else max(60, 4 * limit, self._size // 10_000)
        query = np.frombuffer(text.encode(), np.uint8)
        rows, cosines = _search(query, self._index, self._thread.scratch, budget, shortlist, limit)
        pairs = zip(cosines.tolist(), rows.tolist(), strict=True)
        return sorted((pair for pair in pairs if pair[1] >= 0), reverse=True)
