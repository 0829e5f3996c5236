"""Three tiny checkpoints with seeded weights, in Laya's folder layout."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from laya.common import build_model
from safetensors.torch import save_file
from tokenizers import Tokenizer

import vocabularies
from cases import CORPUS, Json


@dataclass(frozen=True)
class Recipe:
    seed: int
    dtype: torch.dtype
    train_tokenizer: Callable[[list[str]], Tokenizer]
    tokenizer_config: Json
    encoder: Json
    agent: Json


def rope(global_base: float, local_base: float) -> Json:
    return {
        "full_attention": {"rope_theta": global_base, "rope_type": "default"},
        "sliding_attention": {"rope_theta": local_base, "rope_type": "default"},
    }


def shape(hidden: int, intermediate: int, layers: int, window: int) -> Json:
    return {
        "hidden_size": hidden,
        "num_attention_heads": hidden // 64,
        "intermediate_size": intermediate,
        "num_hidden_layers": layers,
        "local_attention": 2 * window,
    }


EVERY_THIRD_LAYER = {
    "global_attn_every_n_layers": 3,
    "layer_types": ["full_attention", "sliding_attention", "sliding_attention", "full_attention"],
}

RECIPES = {
    "english": Recipe(
        seed=1,
        dtype=torch.float16,
        train_tokenizer=vocabularies.english,
        tokenizer_config=vocabularies.ENGLISH_CONFIG,
        encoder=shape(128, 192, 4, 8) | EVERY_THIRD_LAYER | {"rope_parameters": rope(160000.0, 10000.0)},
        agent={
            "head_layers": 2,
            "act_costs": {"escalate": 0.5},
            "temperature": [1.6, 1.25, 2.0],
            # 0.1 is under the clamp, as in the published English checkpoint.
            "temperature_by_options": {"choice:2": 1.9, "choice:3-5": 1.75, "choice:11+": 0.1, "score:3-5": 0.8},
        },
    ),
    "multilingual": Recipe(
        seed=2,
        dtype=torch.bfloat16,
        train_tokenizer=vocabularies.multilingual,
        tokenizer_config=vocabularies.MULTILINGUAL_CONFIG,
        # The published config also gives <eos> as the CLS id.
        encoder=shape(64, 128, 4, 20)
        | EVERY_THIRD_LAYER
        | {"rope_parameters": rope(160000, 160000), "cls_token_id": 1},
        agent={
            "head_layers": 1,
            "act_costs": {"escalate": 0.5},
            "temperature": [1.0, 1.0, 1.0],
            "temperature_by_options": {},
        },
    ),
    "parallel": Recipe(
        seed=3,
        dtype=torch.float32,
        train_tokenizer=vocabularies.english,
        tokenizer_config=vocabularies.ENGLISH_CONFIG,
        # None of these is a default, so a reader that misses the older spelling fails.
        encoder=shape(64, 64, 5, 8)
        | {"global_attn_every_n_layers": 2, "global_rope_theta": 80000.0, "local_rope_theta": 5000.0},
        agent={
            "head_layers": 0,
            "option_layout": "parallel",
            "act_costs": {"escalate": 0.5, "defer": 0.25},
            "temperature": [0.9, 1.1, 1.3],
            "temperature_by_options": {},
        },
    ),
}

# The two forms of GELU differ most near 2.7, so their inputs are spread that far.
GAINS = {"Wqkv": 1.2, "Wi": 1.8, "mlp.Wo": 0.5, "scorer.1": 2.0, "scorer.3": 1.5}


def write_json(path: Path, value: Json) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=2) + "\n", encoding="utf-8")


def encoder_config(recipe: Recipe, tokenizer: Tokenizer) -> Json:
    cls, sep, pad = (tokenizer.token_to_id(recipe.tokenizer_config[f"{role}_token"]) for role in ("cls", "sep", "pad"))
    return {
        "model_type": "modernbert",
        "hidden_activation": "gelu",
        "attention_bias": False,
        "mlp_bias": False,
        "norm_bias": False,
        "norm_eps": 1e-05,
        "max_position_embeddings": 8192,
        "vocab_size": -(-tokenizer.get_vocab_size() // 64) * 64,
        "bos_token_id": cls,
        "cls_token_id": cls,
        "eos_token_id": sep,
        "sep_token_id": sep,
        "pad_token_id": pad,
    } | recipe.encoder


def draw(rng: np.random.RandomState, name: str, size: tuple[int, ...]) -> torch.Tensor:
    """Values far larger than a fresh model's, so that attention is uneven and activations leave their linear range."""
    noise = torch.from_numpy(rng.standard_normal(size))
    if name.endswith("bias"):
        return 0.2 * noise
    if len(size) == 1:
        return 1 + 0.2 * noise
    if "emb" in name:
        return 0.5 * noise
    gain = next((gain for part, gain in GAINS.items() if part in name), 0.8)
    return noise.mul(gain / size[1] ** 0.5)


def write(folder: Path, recipe: Recipe) -> None:
    tokenizer = recipe.train_tokenizer(CORPUS)
    agent = {
        "encoder": f"tiny-{folder.name}",
        "model_name": "rl-agent",
        "max_len": 256,
        "head_max_len": 96,
    } | recipe.agent
    write_json(folder / "rl_agent_config.json", agent)
    write_json(folder / "encoder/config.json", encoder_config(recipe, tokenizer))
    write_json(folder / "tokenizer/tokenizer_config.json", recipe.tokenizer_config)
    tokenizer.save(str(folder / "tokenizer/tokenizer.json"), pretty=False)

    rng = np.random.RandomState(recipe.seed)
    model = build_model(agent, str(folder / "encoder"), pretrained=False)
    tensors = {name: draw(rng, name, tuple(p.shape)).to(recipe.dtype) for name, p in sorted(model.named_parameters())}
    save_file(tensors | {"temperature": torch.ones(3)}, folder / "model.safetensors")
