"""Count the routing mistakes of Python Laya on the held-out half of the public data sets.

Usage: measure_upstream.py DATA_FOLDER. accuracy_test.go reads the same rows and records these counts.
"""

import csv
import hashlib
import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from laya.router import Router


def rows(data: Path) -> Iterator[tuple[str, bool, str]]:
    """Yield the name of a set, whether it is English, and a text."""
    for line in (data / "languages.jsonl").read_bytes().splitlines():
        row = json.loads(line)
        english = row["lang"] == "en"
        yield f"{'English' if english else 'other'} {row['kind']}", english, row["text"]
    with (data / "banking_data/test.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            yield "Banking77", True, row["text"]
    for text, _ in json.loads((data / "clinc/data/data_full.json").read_bytes())["test"]:
        yield "CLINC150", True, text
    for fold in data.glob("nlupp/data/*/fold*.json"):
        for row in json.loads(fold.read_bytes()):
            yield "NLU++", True, row["text"]


def main() -> None:
    router = Router()
    total: Counter[str] = Counter()
    wrong: Counter[str] = Counter()
    for name, english, text in rows(Path(sys.argv[1])):
        if hashlib.sha256(text.encode()).digest()[0] % 2 == 1:
            total[name] += 1
            wrong[name] += (router.route(text).model == "english") != english
    for name in total:
        print(f"{name}: {wrong[name]} of {total[name]}")


if __name__ == "__main__":
    main()
