"""Upstream's agent, with its forward pass handed to one runtime. Tokenising and decoding stay upstream's."""

import gc
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from conversion import INPUTS, Forms, load_upstream

FORMS = {
    "ort-fp32": "fp32.onnx",
    "ort-nbits8": "nbits8.onnx",
    "ort-int8": "int8.onnx",
    "ov-fp32": "ov-fp32.xml",
    "ov-bf16": "ov-fp32.xml",
    "ov-int8": "ov-int8.xml",
    "ov-int8-bf16": "ov-int8.xml",
}
BATCH_SIZE = 8  # states a pass, sorted by length so that little is padding
REHEARSED_TOKENS = 256  # beside a longer pass, preparing a shape takes no time to speak of

Forward = Callable[[dict[str, Any]], Any]


def onnx_runtime(path: Path, threads: int) -> Forward:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    return lambda feed: session.run(None, feed)


def open_vino(path: Path, threads: int, precision: str) -> Forward:
    import openvino

    config = {"INFERENCE_NUM_THREADS": threads, "INFERENCE_PRECISION_HINT": precision, "PERFORMANCE_HINT": "LATENCY"}
    request = openvino.Core().compile_model(path, "CPU", config).create_infer_request()
    return lambda feed: request.infer(feed).to_tuple()


class Peer:
    def __init__(self, name: str, forms: Forms, threads: int) -> None:
        import torch

        torch.set_num_threads(1 if name in FORMS else threads)
        os.environ["LAYA_CPU_AMP"] = "bf16" if name == "torch-bf16" else ""
        self.name, self.agent = name, load_upstream(forms.checkpoint)
        self.shapes: set[tuple[int, ...]] = set()
        if name not in FORMS:
            return
        self.agent.model.to("meta")  # frees torch's weights
        gc.collect()
        path = forms.path(FORMS[name])
        if name.startswith("ort-"):
            forward = onnx_runtime(path, threads)
        else:
            forward = open_vino(path, threads, "bf16" if name.endswith("bf16") else "f32")
        self.agent._infer = lambda batch: [torch.tensor(x) for x in forward({k: batch[k].numpy() for k in INPUTS})]

    def answer(self, request: dict[str, Any]) -> list[dict[str, Any]]:
        options = {key: request.get(key) for key in ("max_len", "head_max_len", "lang")}
        if request.get("states") is None:
            return [self.agent.predict(request["state"], request["questions"], **options)]
        return self.agent.predict_batch(
            request["states"], request["questions"], batch_size=BATCH_SIZE, sort_by_length=True, **options
        )

    def rehearse(self, request: dict[str, Any]) -> None:
        """OpenVINO prepares kernels for each new shape. A server would soon have met them all, so that is not timed."""
        import torch

        if not self.name.startswith("ov-"):
            return
        infer = self.agent._infer

        def only_if_new(batch: dict[str, Any]) -> Any:
            rows, tokens = batch["input_ids"].shape
            if (rows, tokens) in self.shapes or rows * tokens > REHEARSED_TOKENS:
                return torch.zeros(batch["marker_pos"].shape), torch.zeros(rows, 2)
            self.shapes.add((rows, tokens))
            return infer(batch)

        self.agent._infer = only_if_new
        try:
            self.answer(request)
        finally:
            self.agent._infer = infer
