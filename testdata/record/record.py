#!/usr/bin/env python3
"""Write the tiny checkpoints and record upstream's results on them. See ../README.md."""

import json
import shutil
import sys
import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import laya
import torch
from laya.common import build_head, collate_items

import cases
import checkpoints
import features
import mistakes
from cases import Json

TESTDATA = Path(__file__).resolve().parent.parent
LOGIT_TOLERANCE = 1e-4
MOST_ROUNDING = 2e-5


def load(folder: Path) -> Any:
    """Upstream rewrites tokenizer_config.json as it loads, so it gets a copy."""
    with tempfile.TemporaryDirectory() as scratch:
        return laya.load(str(shutil.copytree(folder, Path(scratch) / "model")), device="cpu")


def forward(agent: Any, item: Json) -> Json:
    """One sequence alone, so that no padding is involved."""
    batch = collate_items([[item]], agent.tok.pad_token_id)
    with torch.no_grad():
        logits, act = agent._infer(batch)
    return {"logits": shortest(logits[0]), "act": shortest(act[0])}


def shortest(values: torch.Tensor) -> list[float]:
    return [float(str(value)) for value in values.float().numpy()]


def sequences(agent: Any, requests: dict[str, Json]) -> list[Json]:
    rows = []
    for case, request in requests.items():
        questions = {name: agent._to_internal(question) for name, question in request["questions"].items()}
        head_max_len = request.get("head_max_len", agent.cfg["head_max_len"])
        items = agent._encode_state(request["state"], list(questions), questions, request.get("max_len"), head_max_len)
        for (name, question), item in zip(questions.items(), items, strict=True):
            head = build_head(agent.tok, question, head_max_len, question.get("option_order"))[0]
            row = {
                "case": case,
                "question": name,
                "ids": item["ids"],
                "markers": item["markers"],
                "type": item["qtype"],
            }
            rows.append(row | {"options_end": len(head) - 1} | forward(agent, item))
    return rows


def largest_change(a: list[Json], b: list[Json], field: str = "logits") -> float:
    pairs = (zip(x[field], y[field], strict=True) for x, y in zip(a, b, strict=True))
    return max(float(abs(x - y)) for pair in pairs for x, y in pair)


def widen(agent: Any) -> None:
    """Compute in float64, the RoPE angles included: upstream keeps those in float32."""
    encoder = agent.model.double().encoder

    def rotary(_: torch.Tensor, position_ids: torch.Tensor, layer_type: str) -> tuple[torch.Tensor, torch.Tensor]:
        base = encoder.config.rope_parameters[layer_type]["rope_theta"]
        angles = (position_ids[..., None] * base ** -(torch.arange(32, dtype=torch.float64) / 32)).repeat(1, 1, 2)
        return angles.cos(), angles.sin()

    encoder.rotary_emb.forward = rotary


def check(folder: Path, requests: dict[str, Json], recorded: list[Json]) -> None:
    """Exit unless rounding stays well under the tests' tolerance and every mistake goes well over it."""
    wide = load(folder)
    widen(wide)
    precise = sequences(wide, requests)
    rounding = max(largest_change(recorded, precise, field) for field in ("logits", "act"))
    print(f"  {'float64 for float32':28}{rounding:.1e}")
    if rounding > MOST_ROUNDING:
        sys.exit(f"{folder.name}: rounding moves a logit by more than {MOST_ROUNDING}")
    for name, apply in mistakes.possible(wide).items():
        agent = load(folder)
        apply(agent)
        change = largest_change(recorded, sequences(agent, requests))
        print(f"  {name:28}{change:.1e}")
        if change < 4 * LOGIT_TOLERANCE:
            sys.exit(f"{folder.name}: the recordings could miss this mistake: {name}")


def write_lines(path: Path, rows: Iterable[Json]) -> None:
    lines = (json.dumps(row, ensure_ascii=False, separators=(",", ":")) + "\n" for row in rows)
    path.write_text("".join(lines), encoding="utf-8")


def record(folder: Path) -> None:
    agent = load(folder)
    markers = build_head(agent.tok, agent._to_internal(cases.TEAM), agent.cfg["head_max_len"])[1]
    requests = cases.requests(agent.tok.mask_token, agent.tok.sep_token, markers[-1])
    results = [{"case": case, "result": agent.predict(**request)} for case, request in requests.items()]
    recorded = sequences(agent, requests)
    write_lines(folder / "requests.jsonl", requests.values())
    write_lines(folder / "requests.expected.jsonl", results)
    write_lines(folder / "sequences.jsonl", recorded)
    write_lines(folder / "features.jsonl", features.record(agent))
    lengths = [len(row["ids"]) for row in recorded]
    print(
        f"{folder.name}: {len(requests)} requests, {len(lengths)} sequences of {min(lengths)} to {max(lengths)} tokens"
    )
    check(folder, requests, recorded)


def main() -> None:
    torch.set_num_threads(1)
    warnings.filterwarnings("ignore", message="laya: this checkpoint ships invalid temperatures")
    for name, recipe in checkpoints.RECIPES.items():
        checkpoints.write(TESTDATA / name, recipe)
        record(TESTDATA / name)


if __name__ == "__main__":
    main()
