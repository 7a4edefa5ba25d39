"""Arrays in one safetensors file, memory-mapped: opening is instant, and processes share it."""

import json
import mmap
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from safetensors.numpy import save_file

from ..errors import KieError, check_format
from ..files import staged

Arrays = dict[str, NDArray[Any]]
_KINDS = {"U": "u", "I": "i", "F": "f"}


def write_arrays(path: Path, arrays: Arrays, meta: Mapping[str, Any]) -> None:
    with staged(path) as scratch:
        save_file(arrays, scratch, {"kie": json.dumps(meta)})


class ArrayFile:
    """safetensors' own reader would copy each array into private memory."""

    def __init__(self, source: Path | bytes, version: int):
        self.path = source.resolve() if isinstance(source, Path) else None
        self._version, name = version, str(self.path or "The knowledge base")
        try:
            self.content = self._map(source) if isinstance(source, Path) else source
            self._start = 8 + int.from_bytes(self.content[:8], "little")
            self._header = json.loads(self.content[8 : min(self._start, 10**7)])
            self.meta: dict[str, Any] = json.loads(self._header.pop("__metadata__")["kie"])
            end = max(array["data_offsets"][1] for array in self._header.values())
        except (ValueError, KeyError):
            end = -1
        if end < 0 or self._start + end != len(self.content):
            raise KieError(f"{name} is cut short or is no knowledge base. Build it again.")
        check_format(self.meta.get("format"), version, name)

    @staticmethod
    def _map(path: Path) -> Any:
        with path.open("rb") as file:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    def __getitem__(self, name: str) -> NDArray[Any]:
        array = self._header[name]
        dtype = f"<{_KINDS[array['dtype'][0]]}{int(array['dtype'][1:]) // 8}"
        start, end = (self._start + offset for offset in array["data_offsets"])
        return np.frombuffer(memoryview(self.content)[start:end], dtype).reshape(array["shape"])

    def view(self, name: str) -> Any:
        """For single items, which a memoryview reads several times faster than NumPy."""
        return self[name].data

    def save(self, path: Path) -> None:
        with staged(path) as scratch:
            scratch.write_bytes(self.content)

    def __reduce__(self) -> tuple[type, tuple[Path | bytes, int]]:
        return type(self), (self.path or self.content, self._version)


class Lists:
    """A list of numbers for each row."""

    def __init__(self, file: ArrayFile, name: str):
        self._starts, self._values = file.view(f"{name}.starts"), file.view(f"{name}.values")

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, row: int) -> Any:
        return self._values[self._starts[row] : self._starts[row + 1]]

    @staticmethod
    def pack(name: str, lengths: ArrayLike, values: NDArray[Any]) -> Arrays:
        starts = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
        return {f"{name}.starts": starts, f"{name}.values": values}


class Strings(Lists):
    def __getitem__(self, row: int) -> str:
        return str(self._values[self._starts[row] : self._starts[row + 1]], "utf-8")

    @staticmethod
    def of(name: str, strings: Iterable[str]) -> Arrays:
        blob, lengths = bytearray(), []
        for encoded in map(str.encode, strings):
            blob += encoded
            lengths.append(len(encoded))
        return Lists.pack(name, lengths, np.frombuffer(blob, np.uint8))


class HashIndex:
    """From a 64-bit hash to numbers, in the order in which they were added."""

    def __init__(self, file: ArrayFile, name: str):
        self._hashes, self._values = file.view(f"{name}.hashes"), file.view(f"{name}.values")

    def __getitem__(self, key: int) -> Any:
        hashes = self._hashes
        start = end = bisect_left(hashes, key)
        while end < len(hashes) and hashes[end] == key:
            end += 1
        return self._values[start:end]

    @staticmethod
    def pack(name: str, hashes: ArrayLike, values: ArrayLike) -> Arrays:
        keys = np.asarray(hashes, np.uint64)
        order = np.argsort(keys, kind="stable")
        return {
            f"{name}.hashes": keys[order],
            f"{name}.values": np.asarray(values, np.int32)[order],
        }
