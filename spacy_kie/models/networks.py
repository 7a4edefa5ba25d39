"""The torch networks. Each is defined here once; the ONNX graphs are traced from them."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..text.pieces import N_SHAPES


class ByteDropout(nn.Module):
    """Dropout that draws eight bytes at a time; torch's own takes a tenth of a step on a CPU."""

    def __init__(self, p: float):
        super().__init__()
        self.p = p

    def forward(self, inputs: Tensor) -> Tensor:
        if not (self.training and self.p):
            return inputs
        size, cut = inputs.numel(), round(256 * self.p)
        draws = torch.empty(size // 8 + 1, dtype=torch.int64, device=inputs.device)
        kept = draws.random_(-(2**63), None).view(torch.uint8)[:size].view_as(inputs) >= cut
        return inputs * (kept.to(inputs.dtype) * (256 / (256 - cut)))


class LowRankLinear(nn.Module):
    """A frozen linear layer plus a trained delta, `up @ down` (Hu and others, LoRA, 2021)."""

    def __init__(self, frozen: nn.Linear, rank: int):
        super().__init__()
        self.weight, self.bias = frozen.weight, frozen.bias
        self.down = nn.Parameter(torch.randn(rank, frozen.in_features) / frozen.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(frozen.out_features, rank))

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        count = len(rows)
        if torch.is_autocast_enabled("cpu"):
            # Each new shape costs a kernel compilation, so rows come in multiples of 32.
            rows = functional.pad(rows.to(torch.bfloat16), (0, 0, 0, -count % 32))
        frozen = functional.linear(rows, self.weight, self.bias)
        outputs = torch.addmm(frozen, functional.linear(rows, self.down), self.up.T)
        return outputs[:count].unflatten(0, inputs.shape[:-1])


class LowRankEmbedding(nn.Module):
    def __init__(self, frozen: nn.Embedding, rank: int):
        super().__init__()
        self.weight = frozen.weight
        self.down = nn.Parameter(torch.randn(rank, frozen.embedding_dim) * 0.05)
        self.up = nn.Parameter(torch.zeros(frozen.num_embeddings, rank))

    def forward(self, ids: Tensor) -> Tensor:
        delta = functional.embedding(ids, self.up) @ self.down
        return functional.embedding(ids, self.weight) + delta


class Encoder(nn.Module):
    """A BERT-style model that gives each word the mean of its first and last piece's states."""

    def __init__(self, config: dict[str, Any], rank: int, embedding_rank: int):
        from transformers import AutoConfig, AutoModel

        super().__init__()
        # On sentences, plain attention trains several times faster than the fused CPU kernel.
        self.base = AutoModel.from_config(
            AutoConfig.for_model(**config), dtype=torch.float32, attn_implementation="eager"
        )
        for name, module in list(self.base.named_modules()):
            if isinstance(module, nn.Dropout):
                self.base.set_submodule(name, ByteDropout(module.p))
        if getattr(self.base, "pooler", None) is not None:
            self.base.pooler = None
        words = self.base.get_input_embeddings()
        self.shapes = nn.Embedding(N_SHAPES, words.embedding_dim)
        nn.init.zeros_(self.shapes.weight)
        if rank:
            for parameter in self.base.parameters():
                parameter.requires_grad = parameter.ndim == 1  # biases and norms are cheap to keep
            for name, module in list(self.base.named_modules()):
                if isinstance(module, nn.Linear):
                    self.base.set_submodule(name, LowRankLinear(module, rank))
            if embedding_rank:
                self.base.set_input_embeddings(LowRankEmbedding(words, embedding_rank))

    def example(self) -> tuple[Tensor, ...]:
        mask = torch.tensor([[1, 1, 1], [1, 1, 0]])
        return mask.clone(), mask.clone(), mask, torch.tensor([1, 4]), torch.tensor([2, 4])

    def forward(
        self, ids: Tensor, shapes: Tensor, mask: Tensor, first: Tensor, last: Tensor
    ) -> Tensor:
        embedded = self.base.get_input_embeddings()(ids) + 0.3 * self.shapes(shapes)
        states = self.base(inputs_embeds=embedded, attention_mask=mask)[0].flatten(0, 1)
        return (states[first] + states[last]) * 0.5


class Tagger(nn.Module):
    """Scores each word's tags."""

    def __init__(self, width: int, n_outputs: int, hidden_width: int, dropout: float):
        super().__init__()
        self.width = width
        self.layers = nn.Sequential(
            nn.Dropout(dropout),
            nn.Linear(width, hidden_width),
            nn.ReLU(),
            nn.Linear(hidden_width, n_outputs),
        )

    def example(self) -> tuple[Tensor, ...]:
        return (torch.zeros(3, self.width),)

    def forward(self, vectors: Tensor) -> Tensor:
        return self.layers(vectors)


class SpanReader(nn.Module):
    """Classifies a span, or a pair of them, by reading the words around with their roles marked.

    This gives most of what marker tokens in the encoder's input would, without encoding the
    sentence again for each span.
    """

    def __init__(
        self,
        width: int,
        n_outputs: int,
        n_spans: int,
        n_roles: int,
        reader_width: int,
        hidden_width: int,
        dropout: float,
    ):
        super().__init__()
        self.width, self.n_spans = width, n_spans
        self.dropout = nn.Dropout(dropout)
        self.narrow = nn.Linear(width, reader_width)
        self.roles = nn.Embedding(n_roles, reader_width)
        nn.init.normal_(self.roles.weight, std=0.5)
        # Two one-way layers, each reading its padding last, so that padding changes nothing.
        self.rightward = nn.LSTM(reader_width, reader_width)
        self.leftward = nn.LSTM(reader_width, reader_width)
        self.from_edges = nn.Linear(2 * n_spans * width, hidden_width)
        self.from_reader = nn.Linear(2 * (1 + 2 * n_spans) * reader_width, hidden_width)
        self.output = nn.Linear(hidden_width, n_outputs)

    def example(self) -> tuple[Tensor, ...]:
        words = torch.zeros(5, 3, dtype=torch.int64)
        edges = torch.zeros(2 * self.n_spans, 3, dtype=torch.int64)
        return torch.zeros(7, self.width), words, words.clone(), torch.tensor([5, 4, 2]), edges

    def forward(
        self, vectors: Tensor, words: Tensor, roles: Tensor, lengths: Tensor, edges: Tensor
    ) -> Tensor:
        """`words` (rows of `vectors`) and `roles` are [step, item]; `edges` are steps."""
        vectors = self.dropout(vectors)
        n_steps, n_items = words.shape
        steps, items = torch.arange(n_steps).to(words)[:, None], torch.arange(n_items).to(words)

        def at(values: Tensor, where: Tensor) -> Tensor:
            return functional.embedding(where * n_items + items, values.flatten(0, 1))

        inputs = functional.embedding(words, self.narrow(vectors)) + self.roles(roles)
        rightward = self.rightward(inputs)[0]
        leftward = self.leftward(at(inputs, (lengths - 1 - steps).clamp(min=0)))[0]
        padding = 2.0 * (steps >= lengths)[:, :, None]  # LSTM states lie between -1 and 1
        read = [
            (rightward - padding).amax(0, keepdim=True),
            (leftward - padding).amax(0, keepdim=True),
            at(rightward, edges),
            at(leftward, lengths - 1 - edges),
        ]
        edge_vectors = functional.embedding(words.gather(0, edges).T, vectors).flatten(1)
        hidden = self.from_reader(torch.cat(read).transpose(0, 1).flatten(1))
        return self.output(self.dropout(torch.relu(hidden + self.from_edges(edge_vectors))))
