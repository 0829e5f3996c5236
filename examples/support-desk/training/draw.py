#!/usr/bin/env python3
"""Print labelled rows from the test splits, for `laya calibrate` and `laya eval`: draw.py DATA_DIR COUNT."""

import json
import sys
from pathlib import Path

from questions import Questions


def main(data: Path, count: int) -> None:
    draw = Questions(data, "test", 1)
    for _ in range(count):
        state, question, index = draw()
        kind = question["type"]
        label = list(question["criteria"])[index] if kind == "choice" else bool(index) if kind == "noul" else index
        print(json.dumps({"state": state, "questions": {kind: question}, "expected": {kind: label}}))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), int(sys.argv[2]))
