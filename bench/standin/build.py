#!/usr/bin/env python3
"""Build the full-size stand-in for Laya's English checkpoint: build.py OUT_DIR (see README.md beside this file)."""

import hashlib
import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

HERE = Path(__file__).resolve().parent
ENCODER, REVISION = "answerdotai/ModernBERT-large", "45bb4654a4d5aaff24dd11d4781fa46d39bf8c13"
WIDTH = 1024
TOKENIZER_SHA256 = "6c8aaa9a542084f2457eab775d4eeb51f92a70c0fd9de28d5edb0ddec3c08d30"  # that of Laya's own file
WEIGHTS_SHA256 = "8bbaedf0405e31f88eac4f7207d4e16c26dea341c0739ce78880428a92d4405a"

Tensors = dict[str, NDArray[Any]]


def download(name: str) -> str:
    return hf_hub_download(ENCODER, name, revision=REVISION)


def encoder() -> Tensors:
    return {
        "encoder." + name.removeprefix("model."): value.astype(np.float16)
        for name, value in load_file(download("model.safetensors")).items()
        if name.startswith("model.")
    }


def seeded_head(d: int) -> Tensors:
    """The untrained tensors. The adapter was trained on exactly these values, so the order of the draws is fixed."""
    rng = np.random.RandomState(20270102)
    out: Tensors = {}

    def linear(prefix: str, n: int, k: int, gain: float = 1.0) -> None:
        out[prefix + "weight"] = rng.uniform(-1, 1, (n, k)) * gain / np.sqrt(k)
        out[prefix + "bias"] = rng.uniform(-1, 1, n) * gain / np.sqrt(k)

    def norm(prefix: str) -> None:
        out[prefix + "weight"] = 1 + rng.uniform(-0.1, 0.1, d)
        out[prefix + "bias"] = rng.uniform(-0.05, 0.05, d)

    for i in range(2):
        layer = f"head.layers.{i}."
        linear(layer + "self_attn.in_proj_", 3 * d, d, gain=2.0)
        linear(layer + "self_attn.out_proj.", d, d)
        linear(layer + "linear1.", 4 * d, d)
        linear(layer + "linear2.", d, 4 * d)
        norm(layer + "norm1.")
        norm(layer + "norm2.")
    out["type_emb.weight"] = rng.uniform(-0.2, 0.2, (3, d))
    norm("scorer.0.")
    linear("scorer.1.", d, d)
    linear("scorer.3.", 1, d)
    linear("act_head.0.", 256, d + 4)
    linear("act_head.2.", 2, 256)
    return {name: value.astype(np.float16) for name, value in out.items()}


def merged(base: Tensors, folder: Path) -> Tensors:
    """`base` with a PEFT LoRA adapter folded in: W + alpha/r * B @ A, rounded to fp16."""
    config = json.loads((folder / "adapter_config.json").read_bytes())
    adapter = load_file(folder / "adapter_model.safetensors")
    out = dict(base)
    for key, value in adapter.items():
        name = key.removeprefix("base_model.model.")
        if ".lora_B." in name:
            target = name.replace(".lora_B", "")
            delta = value.astype(np.float64) @ adapter[key.replace("lora_B", "lora_A")].astype(np.float64)
            out[target] = (out[target] + config["lora_alpha"] / config["r"] * delta).astype(np.float16)
        elif ".lora_A." not in name:
            out[name] = value
    return out


def check(path: Path, wanted: str) -> None:
    with path.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    if found != wanted:
        path.unlink()
        sys.exit(f"{path.name} came out with sha256 {found}, not {wanted}; use the versions in requirements.txt")


def build(out: Path) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        sys.exit(f"{out} is not an empty folder; name a new one")
    tokenizer = Tokenizer.from_file(download("tokenizer.json"))
    tensors = merged(encoder() | seeded_head(WIDTH), HERE / "adapter") | {"temperature": np.ones(3, np.float32)}
    for source in (HERE / "english").rglob("*.json"):
        target = out / source.relative_to(HERE / "english")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    tokenizer.save(str(out / "tokenizer" / "tokenizer.json"))
    check(out / "tokenizer" / "tokenizer.json", TOKENIZER_SHA256)
    partial = out / "model.safetensors.partial"
    save_file(tensors, partial)
    check(partial, WEIGHTS_SHA256)
    partial.replace(out / "model.safetensors")


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    build(Path(sys.argv[1]))
