"""Converts a checkpoint for ONNX Runtime and OpenVINO. Each form is a folder, which exists only once it is whole."""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

INPUTS = ["input_ids", "attention_mask", "marker_pos", "marker_mask", "qtype"]

sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # OpenVINO and NNCF then use their silent stub


def load_upstream(checkpoint: Path) -> Any:
    import laya

    return laya.load(str(checkpoint), device="cpu")


class Forms:
    """The converted forms of one checkpoint. The caller keeps other processes out of the folder."""

    def __init__(self, checkpoint: Path, folder: Path) -> None:
        self.checkpoint, self.folder = checkpoint, folder

    def path(self, form: str) -> Path:
        """The model file of a form, which is made if it is not there."""
        makers: dict[str, Callable[[Path], None]] = {
            "fp32.onnx": self._export,
            "int8.onnx": self._quantise_dynamically,
            "nbits8.onnx": self._quantise_weights,
            "ov-fp32.xml": lambda path: self._save_openvino(path, compress=False),
            "ov-int8.xml": lambda path: self._save_openvino(path, compress=True),
        }
        whole = self.folder / Path(form).stem
        if not (whole / form).exists():
            partial = whole.with_suffix(".partial")
            for leftover in (partial, whole):
                shutil.rmtree(leftover, ignore_errors=True)
            partial.mkdir(parents=True)
            makers[form](partial / form)
            partial.rename(whole)
        return whole / form

    def _export(self, path: Path) -> None:
        import torch

        agent = load_upstream(self.checkpoint)
        if agent.parallel_options:
            raise ValueError("this checkpoint has the parallel option layout, which the exported graph would ignore")
        example = (
            torch.randint(5, 200, (2, 40)),
            torch.ones(2, 40, dtype=torch.long),
            torch.tensor([[3, 6, 9]] * 2),
            torch.ones(2, 3, dtype=torch.bool),
            torch.zeros(2, dtype=torch.long),
        )
        tokens, options = {0: "batch", 1: "tokens"}, {0: "batch", 1: "options"}
        torch.onnx.export(
            agent.model,
            example,
            str(path),
            input_names=INPUTS,
            output_names=["logits", "act_logits"],
            dynamic_axes=dict(zip(INPUTS, [tokens, tokens, options, options, {0: "batch"}], strict=True)),
            dynamo=False,
            opset_version=17,
        )

    def _quantise_dynamically(self, path: Path) -> None:
        import onnx
        from onnxruntime.quantization import quantize_dynamic

        # Given a path, it would write its working files beside that.
        quantize_dynamic(onnx.load(self.path("fp32.onnx")), path, op_types_to_quantize=["MatMul"], per_channel=True)

    def _quantise_weights(self, path: Path) -> None:
        from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

        source = str(self.path("fp32.onnx"))
        quantiser = MatMulNBitsQuantizer(source, bits=8, block_size=64, is_symmetric=True, accuracy_level=4)
        quantiser.process()
        quantiser.model.save_model_to_file(str(path), True)

    def _save_openvino(self, path: Path, compress: bool) -> None:
        import openvino

        model = openvino.convert_model(self.path("fp32.onnx"))
        if compress:
            import nncf

            model = nncf.compress_weights(model, mode=nncf.CompressWeightsMode.INT8_ASYM)
        openvino.save_model(model, path, compress_to_fp16=False)
