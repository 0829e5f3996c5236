"""Mistakes that a port could make, each applied to upstream, to show that the recordings would catch it."""

from collections.abc import Callable
from typing import Any

import torch

Mistake = Callable[[Any], None]


def scale_rope_base(layer_type: str) -> Mistake:
    def apply(agent: Any) -> None:
        encoder = agent.model.encoder
        encoder.config.rope_parameters[layer_type]["rope_theta"] *= 2
        encoder.rotary_emb = type(encoder.rotary_emb)(encoder.config)

    return apply


def move_window_edge(by: int) -> Mistake:
    def apply(agent: Any) -> None:
        agent.model.encoder.config.sliding_window += by

    return apply


def tanh_gelu_in_encoder(agent: Any) -> None:
    for layer in agent.model.encoder.layers:
        layer.mlp.act = torch.nn.GELU("tanh")


def tanh_gelu_in_scorer(agent: Any) -> None:
    agent.model.scorer[2] = torch.nn.GELU("tanh")


def gelu_in_head(agent: Any) -> None:
    for layer in agent.model.head.layers:
        layer.activation, layer.activation_relu_or_gelu = torch.nn.functional.gelu, 2


def sep_for_cls(agent: Any) -> None:
    agent.tok.cls_token = agent.tok.sep_token


def sequential_options(agent: Any) -> None:
    agent.parallel_options = False


def possible(agent: Any) -> dict[str, Mistake]:
    mistakes = {
        "global RoPE base doubled": scale_rope_base("full_attention"),
        "local RoPE base doubled": scale_rope_base("sliding_attention"),
        "window one wider": move_window_edge(1),
        "window one narrower": move_window_edge(-1),
        "tanh GELU in the encoder": tanh_gelu_in_encoder,
        "tanh GELU in the scorer": tanh_gelu_in_scorer,
        "SEP for CLS": sep_for_cls,
    }
    if agent.model.head is not None:
        mistakes["GELU for ReLU in the head"] = gelu_in_head
    if agent.parallel_options:
        mistakes["options in sequence"] = sequential_options
    return mistakes
