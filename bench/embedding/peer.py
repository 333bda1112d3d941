"""The usual model in ONNX Runtime. The hub's own export is not needed: the graph is made from the weights."""

import json
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from .kept import WIDTH, Matrix, unit

BATCH = 16
# Its fused operators, which its optimiser would also put in an export.
FUSED = "com.microsoft"


class Peer:
    def __init__(self, model: Path, scratch: Path, *, eight_bits: bool) -> None:
        self.weights = load_file(model / "model.safetensors")
        self.tokenizer = Tokenizer.from_file(str(model / "tokenizer.json"))
        self.tokenizer.no_padding()
        file = scratch / "model.onnx"
        onnx.save(self.graph(json.loads((model / "config.json").read_text())), file)
        if eight_bits:
            kinds = {"DefaultTensorType": TensorProto.FLOAT}
            quantize_dynamic(
                file, file, weight_type=QuantType.QInt8, per_channel=True, reduce_range=True, extra_options=kinds
            )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(file, options)

    def graph(self, config: dict[str, int]) -> onnx.ModelProto:
        nodes: list[onnx.NodeProto] = []
        constants: list[TensorProto] = []

        def node(kind: str, *inputs: str | Matrix, domain: str = "", **attributes: float) -> str:
            names = [it if isinstance(it, str) else f"c{len(nodes)}_{at}" for at, it in enumerate(inputs)]
            for name, value in zip(names, inputs, strict=True):
                if not isinstance(value, str):
                    constants.append(numpy_helper.from_array(value, name))
            nodes.append(helper.make_node(kind, names, [f"n{len(nodes)}"], f"o{len(nodes)}", domain=domain))
            nodes[-1].attribute.extend(helper.make_attribute(*pair) for pair in attributes.items())
            return f"n{len(nodes) - 1}"

        def dense(states: str, name: str) -> str:
            product = node("MatMul", states, self.weights[f"{name}.weight"].T)
            return node("Add", product, self.weights[f"{name}.bias"])

        def norm(states: str, name: str) -> str:
            parts = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
            return node("LayerNormalization", states, *parts, epsilon=1e-12)

        states = norm("tokens", "embeddings")
        for layer in (f"encoder.layer.{number}" for number in range(config["num_hidden_layers"])):
            heads = [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
            joined = [np.concatenate([self.weights[f"{it}.{part}"] for it in heads]).T for part in ("weight", "bias")]
            attended = node("Attention", states, *joined, domain=FUSED, num_heads=config["num_attention_heads"])
            for name in f"{layer}.attention.output", f"{layer}.output":
                if name == f"{layer}.output":
                    attended = node("Gelu", dense(states, f"{layer}.intermediate.dense"), domain=FUSED)
                states = norm(node("Add", states, dense(attended, f"{name}.dense")), name)
        start, end = [
            [helper.make_tensor_value_info(it, TensorProto.FLOAT, ["b", "t", WIDTH])] for it in ("tokens", states)
        ]
        sets = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
        return helper.make_model(
            helper.make_graph(nodes, "bert", start, end, constants), opset_imports=sets, ir_version=9
        )

    def embed(self, texts: set[str], limit: int) -> dict[str, Matrix]:
        """Texts of one length go together, so that nothing is spent on padding."""
        self.tokenizer.enable_truncation(limit + 2)
        by_length: dict[int, list[tuple[str, list[int]]]] = {}
        for text in texts:
            tokens = self.tokenizer.encode(text).ids
            by_length.setdefault(len(tokens), []).append((text, tokens))
        table, places, kinds = (
            self.weights[f"embeddings.{it}_embeddings.weight"] for it in ("word", "position", "token_type")
        )
        vectors: dict[str, Matrix] = {}
        for length, own in by_length.items():
            for batch in (own[at : at + BATCH] for at in range(0, len(own), BATCH)):
                rows = table[np.array([tokens for _, tokens in batch])] + places[:length] + kinds[0]
                pooled = unit(self.session.run(None, {"tokens": rows})[0].mean(axis=1))
                vectors.update(zip((text for text, _ in batch), pooled, strict=True))
        return vectors

    def layers(self, texts: list[tuple[str, str]]) -> Matrix:
        """Each distinct title and abstract is read once."""
        titles = self.embed({title for title, _ in texts}, 48)
        abouts = self.embed({about for _, about in texts if about}, 32)
        return unit(np.array([titles[title] + (0.5 * abouts[about] if about else 0) for title, about in texts]))
