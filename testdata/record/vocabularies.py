"""Small tokenizers with the pipelines of Laya's English and multilingual ones."""

import json
from typing import Any

from tokenizers import AddedToken, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers

SPACE = "\u2581"

ENGLISH_CONFIG = {
    "tokenizer_class": "PreTrainedTokenizerFast",
    "cls_token": "[CLS]",
    "sep_token": "[SEP]",
    "mask_token": "[MASK]",
    "pad_token": "[PAD]",
    "unk_token": "[UNK]",
    "model_max_length": 8192,
}

MULTILINGUAL_CONFIG = {
    "tokenizer_class": "PreTrainedTokenizerFast",
    "bos_token": "<bos>",
    "eos_token": "<eos>",
    "cls_token": "<bos>",
    "sep_token": "<eos>",
    "mask_token": "<mask>",
    "pad_token": "<pad>",
    "unk_token": "<unk>",
    "extra_special_tokens": ["<start_of_turn>", "<end_of_turn>"],
    "model_max_length": 8192,
}


def special(content: str) -> AddedToken:
    return AddedToken(content, special=True, normalized=False, lstrip="mask" in content.lower())


def wrap(tokenizer: Tokenizer, first: str, last: str) -> Any:
    """A post-processor like the published ones. Laya never applies it, so a port that does fails."""
    ids = [(token, tokenizer.token_to_id(token)) for token in (first, last)]
    return processors.TemplateProcessing(single=f"{first} $A {last}", special_tokens=ids)


def english(texts: list[str]) -> Tokenizer:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.normalizer = normalizers.NFC()
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=700, initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator(texts, trainer)
    tokenizer.add_tokens([AddedToken(" " * n, normalized=True) for n in range(24, 1, -1)])
    tokenizer.add_special_tokens([special(token) for token in ("[UNK]", "[CLS]", "[SEP]", "[PAD]", "[MASK]")])
    tokenizer.post_processor = wrap(tokenizer, "[CLS]", "[SEP]")
    return tokenizer


def multilingual(texts: list[str]) -> Tokenizer:
    specials = ["<pad>", "<eos>", "<bos>", "<unk>", "<mask>", "<start_of_turn>", "<end_of_turn>"]
    # As in the published file, the tab has no byte token: it is an added token.
    byte_tokens = [f"<0x{byte:02X}>" for byte in range(256) if byte != 9]
    learner = Tokenizer(models.BPE())
    learner.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="always", split=True)
    trainer = trainers.BpeTrainer(vocab_size=800, special_tokens=specials + byte_tokens, show_progress=False)
    learner.train_from_iterator(texts, trainer)
    learned = json.loads(learner.to_str())["model"]
    merges = [tuple(pair) for pair in learned["merges"]]

    tokenizer = Tokenizer(models.BPE(learned["vocab"], merges, unk_token="<unk>", fuse_unk=True, byte_fallback=True))
    tokenizer.normalizer = normalizers.Replace(" ", SPACE)
    tokenizer.pre_tokenizer = learner.pre_tokenizer
    tokenizer.decoder = decoders.Sequence([decoders.Replace(SPACE, " "), decoders.ByteFallback(), decoders.Fuse()])
    tokenizer.add_special_tokens([special(token) for token in specials])
    runs = [c * n for c in "\n\t" for n in (1, 2, 3)] + [SPACE * n for n in (2, 3, 4)]
    tokenizer.add_tokens([AddedToken(token, normalized=False) for token in [*runs, "<b>", "</b>", "<table>"]])
    tokenizer.post_processor = wrap(tokenizer, "<bos>", "<eos>")
    return tokenizer
