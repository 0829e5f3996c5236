"""Upstream's results for long states, tournaments, shortlists and decisions with details."""

import dataclasses
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

from laya.shortlist import predict_shortlist, predict_tournament

from cases import ALL_TYPES, FOREIGN, HUMAN, SENTENCES, TEAM, Json, story

WORDS = sorted({word for word in " ".join(SENTENCES).lower().split() if word.isalpha()})
SCHEMA = {
    "properties": {
        "department": {"enum": ["billing", 2, None], "description": "Which team should handle this?"},
        "urgency": {"type": "integer", "minimum": 3, "maximum": 5},
        "needs_human": {"type": "boolean"},
    }
}


def topics(count: int) -> Json:
    return TEAM | {"criteria": WORDS[:count]}


def ledger(entries: int) -> str:
    """A long text with no two windows alike, so that none tie."""
    return " ".join(f"{i * 37} {SENTENCES[i * 3 % len(SENTENCES)]}" for i in range(entries))


def embed(texts: Sequence[str]) -> list[list[int]]:
    """Counts bytes by their remainder. The Go tests do the same."""
    return [[sum(byte % 13 == i for byte in text.encode()) for i in range(13)] for text in texts]


LONG: dict[str, Json] = {
    "fits in one window": {"state": story(2), "questions": ALL_TYPES},
    "default windows": {"state": ledger(24), "questions": ALL_TYPES},
    "own size and stride": {"state": ledger(6), "questions": ALL_TYPES, "window": 40, "stride": 33},
    "split characters": {"state": FOREIGN + story(1), "questions": ALL_TYPES, "window": 17},
    "array": {"state": SENTENCES, "questions": {"human": HUMAN}, "window": 64},
    "many options": {"state": ledger(10), "questions": {"topic": topics(45), "human": HUMAN}},
    "stride over the capped window": {"state": ledger(10), "questions": {"topic": topics(45)}, "stride": 150},
}
ROUNDS: dict[str, Json] = {
    "one round": {"state": story(1), "questions": {"topic": topics(37)} | ALL_TYPES},
    "several rounds": {"state": story(2), "questions": {"a": topics(29), "b": topics(5)}, "group_size": 3},
    "group of one": {"state": story(1), "questions": {"topic": topics(5)}, "group_size": 2},
    "no choice": {"state": story(1), "questions": {"human": HUMAN}},
    "numbers": {"state": story(1), "questions": {"n": TEAM | {"criteria": list(range(9))}}, "group_size": 4},
    "gated": {"state": story(1), "questions": {"topic": topics(20)}, "min_confidence": {"choice:2": 0.9}},
}
SHORTLISTS: dict[str, Json] = {
    "default size": {"state": story(1), "questions": {"topic": topics(37)} | ALL_TYPES},
    "described": {
        "state": {"body": story(1)},
        "questions": {"topic": TEAM | {"criteria": dict(zip(WORDS, SENTENCES, strict=False))}},
        "k": 3,
    },
}
DECISIONS: dict[str, Json] = {
    "details": {"state": story(1), "schema": SCHEMA},
    "abstaining": {"state": story(1), "schema": SCHEMA, "min_confidence": 0.5},
}


def record(agent: Any) -> Iterator[Json]:
    warnings.filterwarnings("ignore", message="laya: predict_long")
    for case, request in LONG.items():
        result = agent.predict_long(**request)
        result["usage"]["truncated"] = bool(result["usage"]["truncated"])  # upstream adds up the windows' booleans
        yield {"case": f"long: {case}", "request": request | {"long": True}, "result": result}
    for case, request in ROUNDS.items():
        result = predict_tournament(agent, **request)
        yield {"case": f"tournament: {case}", "request": request | {"tournament": True}, "result": result}
    for case, request in SHORTLISTS.items():
        result = predict_shortlist(agent, embed_fn=embed, **request)
        yield {"case": f"shortlist: {case}", "request": request, "result": result}
    for case, request in DECISIONS.items():
        result = dataclasses.asdict(agent.decide(return_details=True, **request))
        yield {"case": f"decide: {case}", "request": request | {"questions": {}}, "result": result}
