#!/usr/bin/env python3
"""Record upstream's temperatures, bins and metrics on seeded logits, and its answers under a calibration file."""

import json
import os
import warnings
from pathlib import Path
from typing import Any

import laya
import numpy as np
from laya import calibrate, evals

TESTDATA = Path(__file__).resolve().parent.parent
# Type, options, count and true temperature. Upstream fits a bucket from 2,000 records; the scores have fewer.
GROUPS = [(0, 2, 2000, 0.8), (0, 4, 2000, 2.6), (1, 3, 150, 1.7), (2, 2, 300, 3.5)]
REQUEST: dict[str, Any] = {
    "state": "I was charged twice.",
    "questions": {
        "team": {"type": "choice", "instructions": "Which team?", "criteria": ["billing", "support", "sales", "legal"]},
        "urgency": {"type": "score", "instructions": "How urgent?", "criteria": ["low", "mid", "high"]},
        "human": {"type": "noul", "instructions": "Does it need a person?"},
    },
}


def draw() -> list[list[int]]:
    """Each row is a type, a label, and logits in tenths."""
    rng, rows = np.random.default_rng(0), []
    for kind, options, count, temperature in GROUPS:
        for _ in range(count):
            tenths = np.round(rng.normal(0, 20 * temperature, options))
            odds = np.exp(tenths / 10 / temperature)
            rows.append([kind, int(rng.choice(options, p=odds / odds.sum())), *map(int, tenths)])
    return rows


def metrics(records: list[Any], agent: Any) -> dict[str, Any]:
    sure, right = [], []
    for kind, logits, target, k in records:
        temperature = agent.temperature_by_options.get(calibrate.temp_bucket(kind, k), agent.temperature[kind])
        p = calibrate._softmax(logits, temperature)
        # As laya-evals reads them from an answer: four decimals, and a noul is true from 0.5.
        sure.append(round(float(p.max()), 4))
        right.append(bool(target[int(p[1] >= 0.5) if kind == 2 else p.argmax()]))
    return {"ece": evals.ece(sure, right), "brier": evals.brier(sure, right), "aurc": evals.aurc(sure, right)}


def main() -> None:
    os.chdir(TESTDATA)  # so that the file records a relative path
    warnings.simplefilter("ignore")
    rows = draw()
    records = [(kind, np.array(z) / 10, np.eye(len(z))[label], len(z)) for kind, label, *z in rows]
    agent = laya.load("./english", device="cpu")
    agent.fit_temperatures(records)
    agent.fit_binning(records)
    agent.save_calibration("calibration/python.json")
    recording: dict[str, Any] = {"metrics": metrics(records, agent), "request": REQUEST, "results": {}, "rows": rows}
    for name in ("python.json", "version1.json"):
        agent.load_calibration(f"calibration/{name}")
        recording["results"][name] = agent.predict(**REQUEST)
    Path("calibration/recording.json").write_text(json.dumps(recording, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
