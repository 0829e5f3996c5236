"""Print what Python's `tokenizers` does, as JSON lines for the Go tests.

oracle.py varied COUNT FILE   COUNT varied texts, with FILE's ids and their decoding
oracle.py sweep FILE          the same for every code point of planes 0 and 1, in context
oracle.py random COUNT        COUNT tiny random tokenizers, each followed by its cases
oracle.py time FILE           the seconds to encode standard input's JSON array, on one thread
"""

import json
import os
import random
import sys
import timeit
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any

from make_tokenizer import MARK, SENTENCES
from tokenizers import Tokenizer, pre_tokenizers

EDGES = [
    "",
    " ",
    "a [MASK] b \u3000<mask>  [MASK]",
    "a\u0898\u0323",  # marks that only newer Unicode reorders
    "a" + "\u0301\u0323" * 40,  # past the stream-safe limit of 30
    "x\U00011f04\U0001e4d0y \U00010d4a1\u1c89\U00016d70",  # Unicode 15 and 16
    "\u1100\u1161\u11a8 \uac00\u11a8\u11a7 \u212b\u0344\u0f73\u0958",
    "\n" * 40 + "\t\t \U0001f9ec\U000e0041",
    "Green Bay's I'LL we'll 'd ''s",
    " " * 60 + "x" + MARK * 3,
    "refunded" * 30,
]
SPACES = " " * 8 + "\n\n\t\r\v\f\x1c\x85\xa0\u1680\u180e\u2003\u200b\u2028\u3000" + MARK
MARKS = [chr(c) for c in range(0x20000) if unicodedata.combining(chr(c))] + ["\u0898"]
COMPOSED = [chr(c) for c in range(0x30000) if unicodedata.decomposition(chr(c))]
COMPACT = json.JSONEncoder(separators=(",", ":"))
WORDS = " ".join(SENTENCES).split()


def any_char(rng: random.Random, limit: int) -> str:
    code = rng.randrange(limit)
    return "\ufffd" if 0xD800 <= code < 0xE000 else chr(code)


def varied_texts(tokenizer: Tokenizer, count: int) -> Iterator[str]:
    rng = random.Random(1)
    added = [t.content for _, t in sorted(tokenizer.get_added_tokens_decoder().items())]
    size = tokenizer.get_vocab_size()

    def several(alphabet: str | list[str], most: int) -> str:
        return "".join(rng.choices(alphabet, k=rng.randint(1, most)))

    def tokens(most: int) -> str:
        ids = rng.choices(range(size), k=rng.randint(1, most))
        return str(tokenizer.decode(ids, skip_special_tokens=False))

    fragments: list[Callable[[], str]] = [
        lambda: " " + " ".join(rng.choices(WORDS, k=3)),
        lambda: rng.choice(WORDS).upper(),
        lambda: tokens(4),
        lambda: tokens(rng.choice([2, 2, 2, 30])).replace(" ", ""),
        lambda: rng.choice(added),
        lambda: rng.choice(added)[:-1],
        lambda: several(SPACES, 4),
        lambda: rng.choice(SPACES + "a=0") * rng.choice([1, 2, 3, 5, 25, 70]),
        lambda: several("'''stredvmlS 09.-", 6),
        lambda: any_char(rng, rng.choice([0x80, 0x800, 0x10000, 0x20000, 0x110000])),
        lambda: rng.choice("aeoAu\u03b1\u0438") + several(MARKS[:112], 3),
        lambda: rng.choice(COMPOSED) + several(MARKS, 3),
        lambda: unicodedata.normalize("NFD", rng.choice(COMPOSED) + rng.choice(WORDS)),
        lambda: several("\u1100\u1112\u1161\u1175\u11a7\u11a8\u11c2\uac00\uac01", 4),
    ]
    yield from EDGES
    for _ in range(count - len(EDGES)):
        yield "".join(make() for make in rng.choices(fragments, k=rng.randint(1, 7)))


def swept_texts() -> Iterator[str]:
    for first in range(0, 0x20000, 32):
        if not 0xD800 <= first < 0xE000:
            chars = map(chr, range(first, first + 32))
            yield "".join(f"a{c}\u0323 {c}'s{unicodedata.normalize('NFD', c)}" for c in chars)


def random_file(rng: random.Random, alphabet: str) -> dict[str, Any]:
    """Return a tokenizer.json with few symbols, so that its options often meet in one text."""

    def flip() -> bool:
        return rng.random() < 0.5

    byte_level = flip()
    splitter: dict[str, Any]
    if byte_level:
        splitter = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
        speller = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
        symbols = list(speller.pre_tokenize_str(alphabet)[0][0])
    else:
        scheme = rng.choice(["always", "never"])
        splitter = {"type": "Metaspace", "replacement": MARK}
        splitter |= {"prepend_scheme": scheme, "split": flip()}
        symbols = [*alphabet, *(f"<0x{b:02X}>" for b in alphabet.encode())]
    tokens = [s for s in dict.fromkeys(symbols) if s != " " and rng.random() < 0.8]
    tokens = ["<unk>", *tokens]
    merges: list[list[str]] = []
    for _ in range(25):
        merges.append(rng.choices(tokens[1:5] * 4 + tokens, k=2))
        tokens.append("".join(merges[-1]))
    if flip():
        rng.shuffle(merges)
    flags = ("single_word", "lstrip", "rstrip", "normalized", "special")
    added: list[dict[str, Any]] = [
        {"id": 999, "content": "".join(rng.choices(alphabet, k=rng.randint(1, 3)))}
        | {flag: rng.random() < 0.4 for flag in flags}
        for _ in range(rng.randint(0, 6))
    ]
    # Of two tokens that normalise alike, the reference picks one at random.
    alike = {unicodedata.normalize("NFC", t["content"]).replace(" ", MARK): t for t in added}
    added = list(alike.values())
    for token in added:
        # The reference panics if lstrip and the rstrip before it overlap like this.
        token["lstrip"] &= bool(token["content"].strip())
    replace = {"type": "Replace", "pattern": {"String": " "}, "content": MARK}
    restore = {"type": "Replace", "pattern": {"String": MARK}, "content": " "}
    steps = [restore, {"type": "ByteFallback"}, {"type": "Fuse"}]
    return {
        "version": "1.0",
        "added_tokens": added,
        "normalizer": rng.choice([None, {"type": "NFC"}, replace]),
        "pre_tokenizer": splitter,
        "decoder": rng.choice([None, splitter, {"type": "Sequence", "decoders": steps}]),
        "model": {
            "type": "BPE",
            "unk_token": rng.choice([None, "<unk>", "<unk>"]),
            "fuse_unk": flip(),
            "byte_fallback": not byte_level and flip(),
            "ignore_merges": flip(),
            "vocab": {token: i for i, token in enumerate(dict.fromkeys(tokens))},
            "merges": merges if flip() else [" ".join(pair) for pair in merges],
        },
    }


def print_cases(tokenizer: Tokenizer, texts: list[str]) -> None:
    for start in range(0, len(texts), 500):
        batch = texts[start : start + 500]
        ids = [e.ids for e in tokenizer.encode_batch_fast(batch, add_special_tokens=False)]
        decoded = tokenizer.decode_batch(ids, skip_special_tokens=False)
        rows = zip(batch, ids, decoded, strict=True)
        print("\n".join(COMPACT.encode({"text": t, "ids": i, "decoded": d}) for t, i, d in rows))


def print_random(count: int) -> None:
    rng = random.Random(1)
    alphabet = f"ab {MARK}e\u0301\xe9\n\u3000!\u4e2d"
    for _ in range(count):
        file = random_file(rng, alphabet)
        print(COMPACT.encode({"tokenizer": file}))
        parts = [*alphabet, *"aab  ", *(t["content"] for t in file["added_tokens"])]
        texts = ["".join(rng.choices(parts, k=rng.randint(1, 16))) for _ in range(11)]
        texts.append("".join(rng.choices("ab", k=80)))
        print_cases(Tokenizer.from_str(json.dumps(file)), texts)


def print_time(tokenizer: Tokenizer) -> None:
    """Give the reference its best: no offsets, one call, a warm cache, the best of five."""
    texts = json.load(sys.stdin.buffer)

    def encode() -> int:
        encodings = tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        return sum(map(len, encodings))

    seconds = min(timeit.repeat(encode, number=1, repeat=5))
    print(json.dumps({"seconds": seconds, "tokens": encode()}))


def main() -> None:
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    match sys.argv[1:]:
        case ["varied", count, file]:
            tokenizer = Tokenizer.from_file(file)
            print_cases(tokenizer, list(varied_texts(tokenizer, int(count))))
        case ["sweep", file]:
            print_cases(Tokenizer.from_file(file), list(swept_texts()))
        case ["random", count]:
            print_random(int(count))
        case ["time", file]:
            print_time(Tokenizer.from_file(file))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
