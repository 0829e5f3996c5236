"""One peer, driven by laya-bench: worker.py versions | convert PEER CHECKPOINT FOLDER | serve ... THREADS.

A server writes a line of JSON when it is ready, and one for each line that it reads. It ends when its input does.
"""

import json
import os
import platform
import sys
import time
import warnings
from importlib import metadata
from pathlib import Path
from typing import Any, TextIO

from conversion import Forms
from runtimes import FORMS, Peer

PACKAGES = ["laya", "torch", "transformers", "onnx", "onnxruntime", "openvino", "nncf"]


def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for package in PACKAGES:
        for distribution in metadata.distributions(name=package):
            found.setdefault(package, distribution.version)
    return found


def wait_until_idle(window: float = 0.02, limit: float = 10.0) -> None:
    """A runtime's threads spin for a while after a pass. That speeds it up, but must not slow the next one down."""
    deadline = time.monotonic() + limit
    while time.monotonic() < deadline:
        used = time.process_time()
        time.sleep(window)
        if time.process_time() - used < window / 10:
            return
    raise RuntimeError(f"its threads still spin {limit:g} s after a request; unset OMP_WAIT_POLICY and the like")


def probabilities(answer: dict[str, Any]) -> list[float]:
    if answer["type"] == "noul":
        return [1 - answer["noul"], answer["noul"]]
    return list(answer["probabilities"].values())


def timed(peer: Peer, request: dict[str, Any]) -> dict[str, Any]:
    start = time.perf_counter()
    results = peer.answer(request)
    seconds = time.perf_counter() - start
    wait_until_idle()
    return {
        "seconds": seconds,
        "tokens": sum(result["usage"]["input_tokens"] for result in results),
        "probabilities": [probabilities(answer) for result in results for answer in result["answers"].values()],
    }


def serve(peer: Peer, replies: TextIO) -> None:
    print("{}", file=replies, flush=True)
    for line in sys.stdin.buffer:
        order, reply = json.loads(line), {}
        if order["rehearse"]:
            peer.rehearse(order["request"])
        else:
            reply = timed(peer, order["request"])
        print(json.dumps(reply, allow_nan=False), file=replies, flush=True)


def main() -> None:
    warnings.simplefilter("ignore")
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # the libraries print as they work, from C++ too
    match sys.argv[1:]:
        case ["versions"]:
            print(json.dumps(versions()), file=replies, flush=True)
        case ["convert", name, checkpoint, folder]:
            if name in FORMS:
                Forms(Path(checkpoint), Path(folder)).path(FORMS[name])
        case ["serve", name, checkpoint, folder, threads]:
            serve(Peer(name, Forms(Path(checkpoint), Path(folder)), int(threads)), replies)
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
