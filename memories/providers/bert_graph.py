"""Turns the safetensors weights of a BERT or XLM-R encoder into a fused, int8 ONNX graph, without torch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from memories.providers.model_files import is_classifier

INPUTS = ("input_ids", "token_type_ids")
FUSED = "com.microsoft"
# Larger weights overflow on x86 processors without VNNI, which would make vectors differ between machines.
WEIGHT_STEPS = 64
WORD_STEPS = 127
ROWS_AT_ONCE = 8192


class BertGraph:
    """The nodes and weights of a graph. Each method adds some and returns the name of its result."""

    def __init__(self, *, weights: Path, config: Mapping[str, Any]) -> None:
        self._checkpoint = safe_open(weights, "np")
        names = self._checkpoint.keys()
        # A checkpoint with a task head keeps its encoder under its family's name.
        self._stored_names = {name.removeprefix("bert.").removeprefix("roberta."): name for name in names}
        self._config = config
        self._is_roberta = config.get("model_type") == "xlm-roberta"
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def constant(self, value: NDArray[Any]) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(value, name))
        return name

    def linear(self, value: str, layer: str) -> str:
        """A dense layer with int8 weights. Its input is quantized as a whole, so run one text at a time."""
        steps, scales = _quantize(self._weight(f"{layer}.weight"), WEIGHT_STEPS)
        weight, scale = self.constant(steps.T), self.constant(scales.reshape(-1))
        bias = self.constant(self._weight(f"{layer}.bias"))
        return self.node("DynamicQuantizeMatMul", value, weight, scale, "", bias, domain=FUSED)

    def encoder(self) -> str:
        """One vector for each token."""
        hidden = self._embeddings()
        for index in range(self._config["num_hidden_layers"]):
            hidden = self._layer(hidden, f"encoder.layer.{index}")
        return hidden

    def classifier(self) -> str:
        """The logits that the checkpoint's head reads from the first token."""
        head = ("classifier.dense", "classifier.out_proj") if self._is_roberta else ("pooler.dense", "classifier")
        first = self.node("Gather", self.encoder(), self.constant(np.zeros((), np.int64)), axis=1)
        return self._exact_linear(self.node("Tanh", self._exact_linear(first, head[0])), head[1])

    def save(self, result: str, path: Path) -> None:
        graph = helper.make_graph(
            self._nodes,
            "bert",
            [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]) for name in INPUTS],
            [helper.make_tensor_value_info(result, TensorProto.FLOAT, None)],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
        # onnxruntime maps external data into memory, so processes share one copy of the large word table.
        onnx.save(model, path, save_as_external_data=True, location=f"{path.name}_data")

    def _weight(self, name: str) -> NDArray[np.float32]:
        return self._checkpoint.get_tensor(self._stored_names[name]).astype(np.float32)

    def _exact_linear(self, value: str, layer: str) -> str:
        weight, bias = (self.constant(self._weight(f"{layer}.{part}")) for part in ("weight", "bias"))
        return self.node("Gemm", value, weight, bias, transB=1)

    def _words(self) -> str:
        table = self._checkpoint.get_slice(self._stored_names["embeddings.word_embeddings.weight"])
        rows = table.get_shape()[0]
        parts = [
            _quantize(table[start : min(start + ROWS_AT_ONCE, rows)].astype(np.float32), WORD_STEPS)
            for start in range(0, rows, ROWS_AT_ONCE)
        ]
        steps, scales = (
            self.node("Gather", self.constant(np.concatenate(column)), "input_ids")
            for column in zip(*parts, strict=True)
        )
        return self.node("Mul", self.node("Cast", steps, to=TensorProto.FLOAT), scales)

    def _embeddings(self) -> str:
        first_position = self._config["pad_token_id"] + 1 if self._is_roberta else 0
        positions = self.node(
            "Slice",
            self.constant(self._weight("embeddings.position_embeddings.weight")[first_position:]),
            self.constant(np.zeros(1, np.int64)),
            self.node("Shape", "input_ids", start=1),
        )
        types = self.constant(self._weight("embeddings.token_type_embeddings.weight"))
        placement = self.node("Add", self.node("Gather", types, "token_type_ids"), positions)
        return self._add_and_normalize(self._words(), placement, "embeddings.LayerNorm")

    def _layer(self, hidden: str, name: str) -> str:
        projections = [self.linear(hidden, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        heads = self._config["num_attention_heads"]
        attended = self.node("MultiHeadAttention", *projections, domain=FUSED, num_heads=heads)
        attended = self.linear(attended, f"{name}.attention.output.dense")
        hidden = self._add_and_normalize(attended, hidden, f"{name}.attention.output.LayerNorm")
        widened = self.node("Gelu", self.linear(hidden, f"{name}.intermediate.dense"), domain=FUSED)
        return self._add_and_normalize(self.linear(widened, f"{name}.output.dense"), hidden, f"{name}.output.LayerNorm")

    def _add_and_normalize(self, value: str, residual: str, layer: str) -> str:
        scale, bias = (self.constant(self._weight(f"{layer}.{part}")) for part in ("weight", "bias"))
        epsilon = self._config.get("layer_norm_eps", 1e-12)
        return self.node("SkipLayerNormalization", value, residual, scale, bias, domain=FUSED, epsilon=epsilon)


def build_bert(*, weights: Path, config: Mapping[str, Any], target: Path) -> None:
    """Write a graph that gives one vector for each token or, if the model is a classifier, its logits."""
    graph = BertGraph(weights=weights, config=config)
    graph.save(graph.classifier() if is_classifier(config) else graph.encoder(), target)


def _quantize(values: NDArray[np.float32], steps: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Symmetric int8 steps, with one scale for each run along the last axis."""
    scales = np.maximum(np.abs(values).max(axis=-1, keepdims=True), np.float32(1e-12)) / np.float32(steps)
    return np.rint(values / scales).astype(np.int8), scales
