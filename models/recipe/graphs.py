"""Writes the network as ONNX graphs with 8-bit weights."""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from hierarchy import RANK, Hierarchy
from network import (
    EPSILON,
    HEADS,
    HIDDEN,
    MAXOUT_PIECES,
    NAME_NORM,
    SPAN_HIDDEN,
    STATE_SIZE,
    TYPE_SIZE,
    Encoder,
    SpanHead,
    TransitionHead,
)
from text import LINE_BREAK

FLOAT, INT = TensorProto.FLOAT, TensorProto.INT64
Ports = dict[str, tuple[int, list[int | str]]]
# A span's vector ends in (its offset, 1) and a type's in (1, its offset), so that one dot product gives the logit.
DOT_SIZE = TYPE_SIZE + 2


class Graph:
    def __init__(self, name: str) -> None:
        self.name, self.nodes, self.constants, self.weights = name, [], [], bytearray()

    def op(self, kind: str, *inputs: str, out: str | None = None, **attributes: object) -> str:
        out = out or f"{kind.lower()}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [out], **attributes))
        return out

    def constant(self, value: Tensor | float | list[int]) -> str:
        array = torch.as_tensor(value).detach().contiguous().numpy()
        tensor = numpy_helper.from_array(array, f"c{len(self.constants)}")
        if array.nbytes > 256:
            self.weights += bytes(-len(self.weights) % 16)
            onnx.external_data_helper.set_external_data(tensor, f"{self.name}.bin", len(self.weights), array.nbytes)
            tensor.ClearField("raw_data")
            self.weights += array.tobytes()
        self.constants.append(tensor)
        return tensor.name

    def rounded(self, rows: Tensor, axis: int) -> str:
        """Stores 8 bits a value and a scale a row. `rows` is rounded in place, so the network stays equal to the graph."""
        peak = rows.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
        scales = torch.stack([peak * shrink for shrink in np.linspace(0.9, 1, 11).tolist()])
        errors = torch.stack(
            [((rows / scale).round().clamp(-127, 127) * scale - rows).square().sum(1) for scale in scales]
        )
        scale = scales[errors.argmin(0), torch.arange(len(rows))]
        codes = (rows / scale).round().clamp(-127, 127)
        rows.copy_(codes * scale)
        return self.op(
            "DequantizeLinear",
            self.constant((codes.T if axis else codes).to(torch.int8)),
            self.constant(scale[:, 0]),
            axis=axis,
        )

    def linear(self, x: str, weight: Tensor, bias: Tensor, out: str | None = None, exact: bool = False) -> str:
        matrix = self.constant(weight.T) if exact else self.rounded(weight, 1)
        return self.op("Add", self.op("MatMul", x, matrix), self.constant(bias), out=out)

    def layer(self, x: str, layer: nn.Linear, out: str | None = None, exact: bool = False) -> str:
        return self.linear(x, layer.weight, layer.bias, out, exact)

    def gelu(self, x: str, out: str | None = None) -> str:
        gate = self.op("Add", self.op("Erf", self.op("Div", x, self.constant(2**0.5))), self.constant(1.0))
        return self.op("Mul", self.op("Mul", x, gate), self.constant(0.5), out=out)

    def norm(self, x: str, norm: nn.LayerNorm, out: str | None = None) -> str:
        return self.op(
            "LayerNormalization",
            x,
            self.constant(norm.weight),
            self.constant(norm.bias),
            out=out,
            axis=-1,
            epsilon=EPSILON,
        )

    def reshape(self, x: str, *shape: int, out: str | None = None) -> str:
        return self.op("Reshape", x, self.constant(list(shape)), out=out)

    def save(self, folder: Path, inputs: Ports, outputs: Ports) -> None:
        ports = (
            [helper.make_tensor_value_info(name, *port) for name, port in side.items()] for side in (inputs, outputs)
        )
        graph = helper.make_graph(self.nodes, self.name, *ports, self.constants)
        model = helper.make_model(
            graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8, producer_name="spanwise"
        )
        (folder / f"{self.name}.bin").write_bytes(self.weights)
        (folder / f"{self.name}.onnx").write_bytes(model.SerializeToString())
        onnx.checker.check_model(folder / f"{self.name}.onnx", full_check=True)


def attention(g: Graph, qkv: str) -> str:
    parts = [f"{qkv}_{part}" for part in "qkv"]
    g.nodes.append(helper.make_node("Split", [qkv, g.constant([HIDDEN] * 3)], parts, axis=-1))
    orders = ([0, 2, 1, 3], [0, 2, 3, 1], [0, 2, 1, 3])
    q, k, v = (
        g.op("Transpose", g.reshape(part, 0, 0, HEADS, HIDDEN // HEADS), perm=order)
        for part, order in zip(parts, orders)
    )
    weights = g.op("Softmax", g.op("Div", g.op("MatMul", q, k), g.constant((HIDDEN // HEADS) ** 0.5)), axis=-1)
    return g.reshape(g.op("Transpose", g.op("MatMul", weights, v), perm=[0, 2, 1, 3]), 0, 0, HIDDEN)


def write_encoder(encoder: Encoder, folder: Path) -> None:
    g = Graph("encoder")
    encoder.table[LINE_BREAK] = encoder.line_break
    words = g.op("Gather", g.rounded(encoder.table, 0), "input_ids")
    encoder.line_break.copy_(encoder.table[LINE_BREAK])
    length = g.op("Slice", g.op("Shape", "input_ids"), g.constant([1]), g.constant([2]))
    positions = g.op("Slice", g.constant(encoder.positions), g.constant([0]), length, g.constant([0]))
    x = g.norm(
        g.op("Add", g.op("Add", words, g.op("Gather", g.constant(encoder.casing), "casing")), positions), encoder.norm
    )
    for layer in encoder.layers:
        x = g.norm(g.op("Add", g.layer(attention(g, g.layer(x, layer.qkv)), layer.mix), x), layer.mix_norm)
        fed = g.layer(g.gelu(g.layer(x, layer.up)), layer.down)
        x = g.norm(g.op("Add", fed, x), layer.down_norm, "hidden" if layer is encoder.layers[-1] else None)
    g.save(folder, {"input_ids": (INT, [1, "n"]), "casing": (INT, [1, "n"])}, {"hidden": (FLOAT, [1, "n", HIDDEN])})


def write_transition_head(head: TransitionHead, folder: Path) -> None:
    state = [3, STATE_SIZE, MAXOUT_PIECES]
    cached: Ports = {"cached": (FLOAT, ["rows", *state])}
    g = Graph("precompute")
    features = g.reshape(g.layer(g.gelu(g.layer("words", head.hidden)), head.lower), -1, *state)
    g.op("Concat", g.constant(head.pad), features, axis=0, out="cached")
    g.save(folder, {"words": (FLOAT, ["words", HIDDEN])}, cached)

    g = Graph("transition")
    rows = g.op("Gather", "cached", g.op("Add", "context", g.constant(1)))
    first, second, third = (
        g.op("Gather", g.op("Gather", rows, g.constant(slot)), g.constant(slot)) for slot in range(3)
    )
    # spaCy's step adds a bias. Ours is already in the rows.
    total = g.op("Add", g.op("Add", g.op("Add", first, second), third), g.constant(torch.zeros(state[1:])))
    g.layer(g.op("ReduceMax", total, axes=[-1], keepdims=0), head.upper, "scores", exact=True)
    g.save(folder, cached | {"context": (INT, [3])}, {"scores": (FLOAT, [head.upper.out_features])})


def write_span_head(head: SpanHead, hierarchy: Hierarchy, folder: Path) -> None:
    """`train` finds the values "unit_names" and "span_hidden" by name."""
    g = Graph("types")
    length = g.op("Sqrt", g.op("ReduceSum", g.op("Mul", "names", "names"), g.constant([1])))
    names = g.op("Mul", g.op("Div", "names", length, out="unit_names"), g.constant(float(NAME_NORM)))
    vectors = g.op(
        "Add", g.layer(names, head.name_direct), g.layer(g.gelu(g.layer(names, head.name_up)), head.name_down)
    )
    scaled = g.op("Mul", vectors, g.constant(torch.tensor([TYPE_SIZE**-0.5] * TYPE_SIZE + [1])))
    dot, offset = (
        g.op("Slice", scaled, g.constant([a]), g.constant([b]), g.constant([1]))
        for a, b in ((0, TYPE_SIZE), (TYPE_SIZE, TYPE_SIZE + 1))
    )
    g.op("Concat", dot, g.op("Div", length, length), offset, axis=1, out="vectors")
    hidden = g.gelu(g.layer(names, hierarchy.up))
    g.layer(hidden, hierarchy.finer, "finer")
    g.layer(hidden, hierarchy.broader, "broader")
    sizes = {"vectors": DOT_SIZE, "finer": RANK, "broader": RANK}
    g.save(
        folder, {"names": (FLOAT, ["types", HIDDEN])}, {name: (FLOAT, ["types", size]) for name, size in sizes.items()}
    )

    g = Graph("spans")
    starts, ends, inner = (
        g.linear("words", *part)
        for part in zip(head.parts.weight.split(SPAN_HIDDEN), head.parts.bias.split(SPAN_HIDDEN))
    )
    sums, width = g.op("CumSum", inner, g.constant(0)), g.op("Sub", "last", "first")
    count = g.op("Unsqueeze", g.op("Cast", g.op("Add", width, g.constant(1)), to=FLOAT), g.constant([1]))
    mean = g.op(
        "Div", g.op("Sub", g.op("Gather", sums, "last"), g.op("Gather", g.op("Sub", sums, inner), "first")), count
    )
    edges = g.op("Add", g.op("Gather", starts, "first"), g.op("Gather", ends, "last"))
    hidden = g.gelu(
        g.op("Add", g.op("Add", edges, mean), g.op("Gather", g.constant(head.widths), width)), "span_hidden"
    )
    weight, bias = torch.cat([head.out.weight, torch.zeros(1, SPAN_HIDDEN)]), torch.cat([head.out.bias, torch.ones(1)])
    g.op("MatMul", g.linear(hidden, weight, bias, exact=True), "types", out="logits")
    inputs: Ports = {
        "words": (FLOAT, ["words", HIDDEN]),
        "first": (INT, ["spans"]),
        "last": (INT, ["spans"]),
        "types": (FLOAT, [DOT_SIZE, "types"]),
    }
    g.save(folder, inputs, {"logits": (FLOAT, ["spans", "types"])})
