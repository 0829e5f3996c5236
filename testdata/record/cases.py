"""The requests that are recorded, and the words that the vocabularies are trained on."""

from typing import Any

Json = dict[str, Any]

SENTENCES = [
    "I was charged twice, refund me.",
    "The parcel left the depot on Monday and has not been seen since.",
    "Our invoice lists twelve seats, but only nine people work here.",
    "The printer in the back office stops after every third page.",
    "Could you send a quote for the larger plan before Friday?",
    "Nobody on the night shift can log in, and orders are piling up.",
    "Thank you for the quick reply; the new password works.",
    "Please move the delivery to the side door, next to the bakery.",
]
FOREIGN = "Die Größe stimmt nicht. Où est mon colis ? Посылка не пришла. 荷物が届きません。"
PROMPT_WORDS = (
    "choice question: score question: noul question: level 0: level 1: level 2: "
    "false: no, the statement does not hold true: yes, the statement holds "
    "Which team should handle this? billing support sales How urgent is this? can wait soon critical "
    "Does this need a human? What is `department`? Score `urgency` from 0 to 2 Is `needs_human` true? send to desk"
)
CORPUS = [*SENTENCES, FOREIGN, PROMPT_WORDS, PROMPT_WORDS]

TEAM = {"type": "choice", "instructions": "Which team should handle this?", "criteria": ["billing", "support", "sales"]}
URGENCY = {"type": "score", "instructions": "How urgent is this?", "criteria": ["can wait", "soon", "critical"]}
HUMAN = {"type": "noul", "instructions": "Does this need a human?"}
ALL_TYPES = {"team": TEAM, "urgency": URGENCY, "human": HUMAN}


def story(sentences: int) -> str:
    return " ".join(SENTENCES[i * 3 % len(SENTENCES)] for i in range(sentences))


def desks(count: int) -> Json:
    return TEAM | {"criteria": [f"desk {i}" for i in range(count)]}


def ask(state: Any, question: Json = TEAM, **options: Any) -> Json:
    return {"state": state, "questions": {"q": question}, **options}


def ask_all(state: Any, **options: Any) -> Json:
    return {"state": state, "questions": ALL_TYPES, **options}


def requests(mask: str, sep: str, last_marker: int) -> dict[str, Json]:
    """Requests by case name. `last_marker` is where TEAM's last option starts under this tokenizer."""
    turns = [{"role": "user", "content": text} for text in SENTENCES * 2]
    uneven = TEAM | {"criteria": {"billing": SENTENCES[2], "support": None, "sales": story(3), "other": "the rest"}}
    return {
        "three types": ask_all(SENTENCES[0]),
        "shortest": ask("", {"type": "choice", "instructions": "Which", "criteria": ["billing", "sales"]}),
        "empty state": ask_all(""),
        "no questions": {"state": SENTENCES[0], "questions": {}},
        "one option": ask(SENTENCES[1], TEAM | {"criteria": ["support"]}),
        "one level": ask(SENTENCES[1], URGENCY | {"criteria": ["soon"]}),
        "options of unequal length": ask(story(2), uneven),
        "option order": ask(SENTENCES[4], TEAM | {"option_order": [2, 0, 1]}),
        "option order of a score": ask(SENTENCES[5], URGENCY | {"option_order": [1, 2, 0]}),
        "seven options": ask(SENTENCES[3], desks(7)),
        "thirteen options": ask(SENTENCES[3], desks(13)),
        "forty options": ask(SENTENCES[3], desks(40)),
        "ten levels": ask(SENTENCES[5], URGENCY | {"criteria": list(range(10))}),
        "noul labels": ask(SENTENCES[6], HUMAN | {"labels": {"true": "person", "false": "robot"}}),
        "noul descriptions": ask(SENTENCES[6], HUMAN | {"criteria": {"true": "call back", "false": "close it"}}),
        "object state": ask_all({"z": 1.0, "note": 'a<b & "c"\n', "n": [1e16, 1e-05, -3, None, True], "é": {}}),
        "array state": ask(turns[:2]),
        "structured question": ask(
            SENTENCES[7], URGENCY | {"instructions": {"ask": "when"}, "criteria": [{"d": 7}, [1]]}
        ),
        "white space": ask("Hello,\r\n\r\n\tthe  parcel   is" + " " * 30 + "late \n\n\n\n"),
        "other scripts": ask_all(FOREIGN + " Ελλάδα 📦"),
        "combining marks": ask("cafe\u0301 \u212b Gro\u0308ße"),
        "mask in the text": ask(f"one {mask} two", TEAM | {"instructions": f"Which {mask}?", "criteria": [mask, "b"]}),
        "added tokens in the text": ask(f"refund {sep} <b>now</b> <start_of_turn>"),
        "middling state": ask_all(story(7)),
        "long state": ask_all(story(21), max_len=300),
        "text keeps its head": ask_all(story(30)),
        "object keeps its head": ask({"turns": turns}),
        "array keeps its tail": ask(turns),
        "small max_len": ask_all(story(4), max_len=64),
        "no room for the state": ask(turns[:1], max_len=last_marker + 3),
        "cut inside the last option": ask(
            SENTENCES[0],
            TEAM | {"criteria": {"billing": None, "support": None, "sales": story(2)}},
            max_len=last_marker + 6,
        ),
        "cut at the last marker": ask(SENTENCES[0], max_len=last_marker + 1),
        "long instructions": ask(SENTENCES[0], TEAM | {"instructions": story(12)}),
        "small head budget": ask(SENTENCES[0], uneven, head_max_len=40),
        "options that collapse": ask(
            SENTENCES[0], TEAM | {"criteria": [f"send this to desk {i}" for i in range(6)]}, head_max_len=32
        ),
        "min_confidence 0": ask_all(SENTENCES[1], min_confidence=0),
        "min_confidence between": ask_all(SENTENCES[2], min_confidence=0.55),
        "min_confidence 1": ask_all(SENTENCES[3], min_confidence=1),
        "min_confidence by bucket": ask_all(SENTENCES[4], min_confidence={"choice:3-5": 0.99, "noul:2": 0.1}),
    }
