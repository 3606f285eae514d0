"""The encoder and its two heads."""

from dataclasses import dataclass
from itertools import groupby

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor, nn

from text import LINE_BREAK, NAME_CASING, PAD, WINDOW, base_file, name_pieces

HIDDEN, HEADS, LAYERS, EPSILON = 384, 12, 6, 1e-12
MAX_WIDTH, SPAN_HIDDEN, TYPE_SIZE, NAME_NORM = 12, 384, 128, 16
STATE_SIZE, MAXOUT_PIECES = 96, 2
LABELS = [
    "CARDINAL", "DATE", "EVENT", "FAC", "GPE", "LANGUAGE", "LAW", "LOC", "MONEY", "NORP", "ORDINAL", "ORG",
    "PERCENT", "PERSON", "PRODUCT", "QUANTITY", "TIME", "WORK_OF_ART",
]  # fmt: skip
ACTIONS = [f"{move}-{label}" for move in "BILU" for label in LABELS] + ["O"]
FAST_TYPE = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


class Linear(nn.Linear):
    """Computes in its input's precision, from float32 weights."""

    def forward(self, x: Tensor) -> Tensor:
        return F.linear(x, self.weight.to(x.dtype), self.bias.to(x.dtype))


def pad_rows(x: Tensor) -> Tensor:
    """oneDNN compiles a kernel for each shape, so row counts are rounded up."""
    return F.pad(x, (0, 0, 0, -len(x) % 64))


@dataclass
class Packed:
    """Sequences laid end to end. Neighbours of equal length attend in one call, so nothing is masked."""

    ids: Tensor
    casing: Tensor
    positions: Tensor
    runs: list[tuple[int, int]]  # (sequences, length)

    @staticmethod
    def of(ids: list[list[int]], casing: list[list[int]]) -> "Packed":
        filler = [[PAD]] * (-sum(map(len, ids)) % 32)
        ids, casing = ids + filler, casing + filler
        return Packed(
            torch.tensor([piece for row in ids for piece in row]),
            torch.tensor([kind for row in casing for kind in row]),
            torch.tensor([at for row in ids for at in range(len(row))]),
            [(len(list(rows)), length) for length, rows in groupby(ids, len)],
        )


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.qkv, self.mix = Linear(HIDDEN, 3 * HIDDEN), Linear(HIDDEN, HIDDEN)
        self.up, self.down = Linear(HIDDEN, 4 * HIDDEN), Linear(4 * HIDDEN, HIDDEN)
        self.mix_norm, self.down_norm = nn.LayerNorm(HIDDEN, EPSILON), nn.LayerNorm(HIDDEN, EPSILON)

    def forward(self, x: Tensor, runs: list[tuple[int, int]]) -> Tensor:
        attended = []
        for rows, (count, length) in zip(self.qkv(x).split([count * length for count, length in runs]), runs):
            q, k, v = (part.transpose(1, 2) for part in rows.float().view(count, length, 3, HEADS, -1).unbind(2))
            attended.append(F.scaled_dot_product_attention(q, k, v).transpose(1, 2).reshape(-1, HIDDEN).to(x.dtype))
        x = self.mix_norm(x + self.mix(torch.cat(attended)))
        return self.down_norm(x + self.down(F.gelu(self.up(x))))


class Encoder(nn.Module):
    """all-MiniLM-L6-v2 with a frozen word table, plus embeddings for casing and for a line break."""

    def __init__(self) -> None:
        super().__init__()
        base = load_file(base_file("model.safetensors"))
        self.register_buffer("table", base["embeddings.word_embeddings.weight"], persistent=False)
        positions = base["embeddings.position_embeddings.weight"][: WINDOW + 2]
        self.positions = nn.Parameter(positions + base["embeddings.token_type_embeddings.weight"][0])
        self.casing = nn.Parameter(torch.zeros(NAME_CASING + 1, HIDDEN))
        self.line_break = nn.Parameter(self.table[1025].clone())  # Starts as ";".
        self.norm = nn.LayerNorm(HIDDEN, EPSILON)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))

        def copy(module: nn.Module, *names: str) -> None:
            module.load_state_dict(
                {key: torch.cat([base[f"{name}.{key}"] for name in names]) for key in ("weight", "bias")}
            )

        copy(self.norm, "embeddings.LayerNorm")
        for index, layer in enumerate(self.layers):
            at = f"encoder.layer.{index}"
            copy(layer.qkv, *(f"{at}.attention.self.{part}" for part in ("query", "key", "value")))
            copy(layer.mix, f"{at}.attention.output.dense")
            copy(layer.mix_norm, f"{at}.attention.output.LayerNorm")
            copy(layer.up, f"{at}.intermediate.dense")
            copy(layer.down, f"{at}.output.dense")
            copy(layer.down_norm, f"{at}.output.LayerNorm")

    def forward(self, packed: Packed, dtype: torch.dtype) -> Tensor:
        words = torch.where((packed.ids == LINE_BREAK)[:, None], self.line_break, self.table[packed.ids])
        x = self.norm(
            words + F.embedding(packed.casing, self.casing) + F.embedding(packed.positions, self.positions)
        ).to(dtype)
        for layer in self.layers:
            x = layer(x, packed.runs)
        return x.float()

    @torch.no_grad()
    def embed_names(self, names: list[str], dtype: torch.dtype = FAST_TYPE) -> Tensor:
        rows = [name_pieces(name) for name in names]
        vectors = torch.empty(len(names), HIDDEN)
        for chunk in torch.tensor(list(map(len, rows))).argsort().split(256):
            ids = [rows[index] for index in chunk.tolist()]
            vectors[chunk] = pool_names(self(Packed.of(ids, [[NAME_CASING] * len(row) for row in ids]), dtype), ids)
        return vectors


def pool_names(hidden: Tensor, ids: list[list[int]]) -> Tensor:
    owner = torch.repeat_interleave(torch.tensor(list(map(len, ids))))
    return F.normalize(torch.zeros(len(ids), HIDDEN).index_add(0, owner, hidden[: len(owner)]), dim=-1) * NAME_NORM


class SpanHead(nn.Module):
    """A span's vector and a type's vector each end in an offset: logit = span . type / sqrt(128) + both offsets."""

    def __init__(self) -> None:
        super().__init__()
        self.parts, self.out = Linear(HIDDEN, 3 * SPAN_HIDDEN), Linear(SPAN_HIDDEN, TYPE_SIZE + 1)
        self.widths = nn.Parameter(torch.zeros(MAX_WIDTH, SPAN_HIDDEN))
        self.name_direct = Linear(HIDDEN, TYPE_SIZE + 1)
        self.name_up, self.name_down = Linear(HIDDEN, 512), Linear(512, TYPE_SIZE + 1)

    @torch.no_grad()
    def start_from_similarity(self, names: Tensor) -> None:
        """Makes the first scores the base encoder's own similarity of span and name, which holds for unseen types too."""
        centre = names.mean(0)
        axes = torch.linalg.eigh((names - centre).T.cov()).eigenvectors[:, -TYPE_SIZE:].T
        self.name_direct.weight[:TYPE_SIZE], self.name_direct.bias[:TYPE_SIZE] = axes, -axes @ centre
        self.name_direct.weight[TYPE_SIZE], self.name_direct.bias[TYPE_SIZE] = 0, -6
        self.name_down.weight.zero_()
        first, last, inner = self.parts.weight.view(3, SPAN_HIDDEN, HIDDEN)
        first[:TYPE_SIZE], last[:TYPE_SIZE], inner[:TYPE_SIZE] = 0, 0, axes
        # GELU is nearly linear around 2.
        self.widths[:, :TYPE_SIZE], self.out.bias[:TYPE_SIZE] = 2, -2
        self.out.weight[:, :TYPE_SIZE] = torch.eye(TYPE_SIZE + 1, TYPE_SIZE)

    def word_parts(self, words: Tensor, dtype: torch.dtype) -> tuple[Tensor, Tensor, Tensor]:
        first, last, inner = self.parts(pad_rows(words).to(dtype)).float().chunk(3, -1)
        return first.contiguous(), last.contiguous(), F.pad(inner.cumsum(0), (0, 0, 1, 0))

    def spans(self, parts: tuple[Tensor, Tensor, Tensor], first: Tensor, last: Tensor) -> Tensor:
        starts, ends, sums = parts
        mean = (sums.index_select(0, last + 1) - sums.index_select(0, first)) / (last - first + 1)[:, None]
        hidden = (
            starts.index_select(0, first)
            + ends.index_select(0, last)
            + mean
            + self.widths.index_select(0, last - first)
        )
        return self.out(F.gelu(hidden))

    def types(self, names: Tensor) -> Tensor:
        return self.name_direct(names) + self.name_down(F.gelu(self.name_up(names)))


def logits_of(spans: Tensor, types: Tensor) -> Tensor:
    return spans[:, :-1] @ (types[:, :-1].T / TYPE_SIZE**0.5) + spans[:, -1:] + types[:, -1]


class TransitionHead(nn.Module):
    """spaCy's parser head, behind one hidden layer."""

    def __init__(self) -> None:
        super().__init__()
        self.hidden, self.lower = Linear(HIDDEN, 256), Linear(256, 3 * STATE_SIZE * MAXOUT_PIECES)
        self.pad = nn.Parameter(torch.zeros(1, 3, STATE_SIZE, MAXOUT_PIECES))
        self.upper = Linear(STATE_SIZE, len(ACTIONS))

    def precompute(self, words: Tensor) -> Tensor:
        return torch.cat([self.pad, self.lower(F.gelu(self.hidden(words))).view(-1, 3, STATE_SIZE, MAXOUT_PIECES)])

    def scores(self, cached: Tensor, contexts: Tensor) -> Tensor:
        return self.upper(cached[contexts + 1, torch.arange(3)].sum(-3).amax(-1))


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder, self.span_head, self.transition_head = Encoder(), SpanHead(), TransitionHead()
