"""Write a tokenizer.json with one of Laya's pipelines, for tests and benchmarks.

english and multilingual are small, and trained on testdata/sentences.txt. multilingual-full has
the size of the published file, with a vocabulary of made-up words.
"""

import argparse
import json
import random
from collections.abc import Iterator
from pathlib import Path

from tokenizers import (
    AddedToken,
    Tokenizer,
    decoders,
    models,
    normalizers,
    pre_tokenizers,
    trainers,
)

SENTENCES = (Path(__file__).parent.parent / "testdata" / "sentences.txt").read_text(encoding="utf-8").splitlines()
MARK = "\u2581"
SPECIAL = ["<pad>", "<eos>", "<bos>", "<unk>", "<mask>"]
FALLBACK = [f"<0x{b:02X}>" for b in range(256) if b != 9]
FULL_TOKENS, FULL_MERGES, FULL_ADDED = 256_000, 580_604, 249
# The first code point and the number of letters of each made-up language.
ALPHABETS = [(0x61, 26)] * 5 + [(0x430, 32), (0x627, 20), (0x915, 37), (0x4E00, 6000)]

Merges = list[tuple[str, str]]


def special(token: str) -> AddedToken:
    return AddedToken(token, special=True, lstrip="mask" in token.lower())


def english() -> Tokenizer:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.normalizer = normalizers.NFC()
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=900, initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator(SENTENCES, trainer)
    tokenizer.add_tokens([" " * n for n in range(24, 1, -1)] + ["Green Bay"])
    tokenizer.add_special_tokens([special(t) for t in ("[CLS]", "[SEP]", "[MASK]")])
    return tokenizer


def metaspace(model: models.BPE) -> Tokenizer:
    tokenizer = Tokenizer(model)
    tokenizer.normalizer = normalizers.Replace(" ", MARK)
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(MARK, "always", split=True)
    tokenizer.decoder = decoders.Sequence([decoders.Replace(MARK, " "), decoders.ByteFallback(), decoders.Fuse()])
    return tokenizer


def added_tokens() -> list[str]:
    added = [char * n for char in ("\n", "\t") for n in range(1, 32)]
    added += [MARK * n for n in range(2, 32)]
    tags = ("table", "tr", "td", "h1", "h2", "b", "i", "em", "strong", "code")
    added += [f"<{slash}{tag}>" for tag in tags for slash in ("", "/")]
    unused = FULL_ADDED - len(SPECIAL) - len(added)
    return added + [f"<unused{n}>" for n in range(unused)]


def multilingual(tokens: list[str], merges: Merges) -> Tokenizer:
    vocab = {token: i for i, token in enumerate(dict.fromkeys(tokens))}
    tokenizer = metaspace(models.BPE(vocab, merges, unk_token="<unk>", fuse_unk=True, byte_fallback=True))
    tokenizer.add_special_tokens([special(token) for token in SPECIAL])
    tokenizer.add_tokens([AddedToken(t, normalized=False) for t in added_tokens()])
    return tokenizer


def trained() -> tuple[list[str], Merges]:
    tokenizer = metaspace(models.BPE())
    trainer = trainers.BpeTrainer(vocab_size=900, show_progress=False)
    tokenizer.train_from_iterator(SENTENCES, trainer)
    model = json.loads(tokenizer.to_str())["model"]
    tokens = [*SPECIAL, *added_tokens(), *FALLBACK, *model["vocab"]]
    return tokens, [(left, right) for left, right in model["merges"]]


def words(rng: random.Random) -> Iterator[str]:
    yield from " ".join(SENTENCES).split()
    while True:
        first, letters = rng.choice(ALPHABETS)
        length = rng.randint(2, 3 if letters > 100 else 10)
        yield "".join(chr(first + rng.randrange(letters)) for _ in range(length))


def synthesised() -> tuple[list[str], Merges]:
    """Give most tokens several merges, as a file converted from SentencePiece does."""
    rng = random.Random(1)
    tokens = dict.fromkeys([*SPECIAL, *added_tokens(), *FALLBACK])
    reserved = len(tokens)
    source = words(rng)
    while len(tokens) < FULL_TOKENS:
        word = MARK + next(source)
        for length in range(1, len(word) + 1):
            for start in range(len(word) - length + 1):
                tokens.setdefault(word[start : start + length])
    ordered = list(tokens)[:FULL_TOKENS]
    pieces = sorted(ordered[reserved:], key=len)
    splits = [(piece[:i], piece[i:]) for piece in pieces for i in range(1, len(piece))]
    optional = [i for i, (_, right) in enumerate(splits) if len(right) > 1]
    dropped = set(rng.sample(optional, len(splits) - FULL_MERGES))
    return ordered, [pair for i, pair in enumerate(splits) if i not in dropped]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["english", "multilingual", "multilingual-full"])
    parser.add_argument("output")
    args = parser.parse_args()
    full = args.kind == "multilingual-full"
    if args.kind == "english":
        tokenizer = english()
    else:
        tokens, merges = synthesised() if full else trained()
        tokenizer = multilingual(tokens, merges)
    tokenizer.save(args.output, pretty=full)


if __name__ == "__main__":
    main()
