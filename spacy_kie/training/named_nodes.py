"""A node's vector as its own part plus the words of its name.

Most concepts have one or two edges, too few to place them. Words are shared, so *femoral nerve
block* learns from the other nerve blocks.
"""

from collections import Counter
from collections.abc import Sequence

import torch
from pykeen.nn import Representation
from torch import Tensor, nn

from ..kb.words import name_words

_MAX_WORDS = 8


class NamedNodes(Representation):
    def __init__(self, own: Representation, names: Sequence[str]):
        super().__init__(max_id=own.max_id, shape=own.shape, unique=False)
        words = [list(dict.fromkeys(name_words(name)))[:_MAX_WORDS] for name in names]
        counts = Counter(word for name in words for word in name)
        ids = {word: id for id, word in enumerate(w for w, n in counts.items() if n > 1)}
        shared = [[ids[word] for word in name if word in ids] for name in words]
        lengths = torch.tensor(list(map(len, shared)))
        self.own, vectors = own, own()
        width = vectors.shape[1] * (1 + vectors.is_complex())
        self.words = nn.EmbeddingBag(len(ids) + 1, width, mode="sum")
        self.register_buffer("ids", torch.tensor([id for name in shared for id in name]).long())
        self.register_buffer("starts", lengths.cumsum(0) - lengths)
        self.register_buffer("weights", lengths.repeat_interleave(lengths) ** -0.5)
        self._table: Tensor | None = None

    def reset_parameters(self) -> None:
        self.own.reset_parameters()
        nn.init.normal_(self.words.weight, std=0.05)

    def post_parameter_update(self) -> None:
        self._table = None

    def _plain_forward(self, indices: Tensor | None = None) -> Tensor:
        """The whole table is made once a step, which costs less than making each row asked for."""
        if self._table is None:
            own, from_words = self.own(), self.words(self.ids, self.starts, self.weights)
            if own.is_complex():
                own = torch.view_as_real(own).flatten(1)
            self._table = own + from_words
        rows = self._table if indices is None else nn.functional.embedding(indices, self._table)
        if rows.shape[-1] == self.shape[0]:
            return rows
        return torch.view_as_complex(rows.unflatten(-1, (-1, 2)))
