"""A GPT that learns the built-in grammar's English in seconds, and a task to fine-tune it for.

Every word is one token, and a full stop stands for both BOS and EOS, so that a loss per token can
be held against the grammar's exact entropy.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from seqlab import grammar
from seqlab.data.tasks import Example, Task
from seqlab.device import pick_device
from seqlab.errors import CourseError
from seqlab.gpt.config import Config
from seqlab.gpt.task_model import padded
from seqlab.gpt.tokenizer import END_OF_WORD, UNKNOWN, Pair, Tokenizer
from seqlab.grammar import Words, lexicon
from seqlab.tokens import EOS
from seqlab.training import train_epochs

STOP = "."
TENSES = ("past", "present", "future")
MOST_EXAMPLES = 10_000
"""New sentences get ever rarer, and in the end run out."""


@cache
def tokenizer() -> Tokenizer:
    """One token for each word, as BPE would give if it merged until no pair was left."""

    def whole(word: str, _: Mapping[Pair, int]) -> list[str]:
        return [word + END_OF_WORD]

    words = [STOP if word == EOS else word for word in grammar.english().vocabulary]
    return Tokenizer([UNKNOWN, *(word + END_OF_WORD for word in words)], [], whole)


def untrained(make_model: Callable[[Config], Any], seed: int = 0, device: str | None = None) -> Any:
    """`untrained(GPT)` is your model in miniature, with random weights, in evaluation mode."""
    config = Config(len(tokenizer().vocabulary), context=32, width=32, heads=4, layers=2, dropout=0)
    torch.manual_seed(seed)
    return make_model(config).to(pick_device(device)).eval()


def sentences(count: int, seed: int = 0) -> list[Words]:
    """English sentences, drawn independently."""
    return [pair.english for pair in grammar.sample(count, seed)]


def ids_of(sentence: Words) -> list[int]:
    """A sentence's ids, between two full stops."""
    known = tokenizer().ids
    for word in sentence:
        if word + END_OF_WORD not in known:
            raise CourseError(f"{word!r} is not an English word of the built-in grammar.")
    return [known[word + END_OF_WORD] for word in (STOP, *sentence, STOP)]


def pretrain(
    model: Any,
    sentences: Sequence[Words],
    *,
    epochs: int = 8,
    learning_rate: float = 0.003,
    seed: int = 0,
    progress: bool = True,
) -> Iterator[float]:
    """Train on one sentence a row, and yield each epoch's mean loss. Loop over it to train.

    With 8,000 sentences the defaults come close to the entropy. Windows of running text, on which
    GPT-1 was trained, take about twice as long to get there. At a learning rate of 0.01, the
    rounding that differs between processors grows until it decides how well the tenses are learnt.
    """
    rows = [ids_of(sentence) for sentence in sentences]
    if not rows:
        raise CourseError("Pre-training needs at least one sentence.")
    mean_length = fmean(len(row) - 1 for row in rows)

    def loss_of(batch: list[list[int]], _: float) -> Tensor:
        # Batches are grouped by length, so each batch's own mean would favour short sentences.
        return _nll(model, batch).sum() / (len(batch) * mean_length)

    return train_epochs(
        model,
        rows,
        loss_of,
        len,
        epochs=epochs,
        learning_rate=learning_rate,
        seed=seed,
        progress=progress,
    )


@torch.no_grad()
def log_probs(model: Any, sentences: Sequence[Words]) -> list[list[float]]:
    """One list per sentence, with the log-probability of each word and then of the full stop."""
    rows = [ids_of(sentence) for sentence in sentences]
    scores = (-_nll(model, rows)).tolist() if rows else []
    return [scored[: len(row) - 1] for scored, row in zip(scores, rows)]


def _nll(model: Any, rows: Sequence[Sequence[int]]) -> Tensor:
    """Each next token's loss, and 0 for padding, whose id is UNKNOWN's and so in no sentence."""
    ids, _ = padded(rows, model.token_embedding.weight.device)
    logits, targets = model(ids[:, :-1]).flatten(0, 1), ids[:, 1:].flatten()
    nll = nn.functional.cross_entropy(logits, targets, ignore_index=0, reduction="none")
    return nll.view(len(rows), -1)


def tense_task(train: int, test: int, seed: int = 0) -> Task:
    """Is a sentence of one clause in the past, the present or the future?

    The classes take turns, so the first 3k examples of either split have k of each. No sentence
    occurs twice, within a split or across them. None has a time word such as "yesterday", so the
    verb must tell; and "read" alone, which cannot tell, is left out.
    """
    if min(train, test) < 0 or train + test > MOST_EXAMPLES:
        raise CourseError(f"Ask for 0 to {MOST_EXAMPLES:,} examples in all, not {train} + {test}.")
    unwanted = {"but", "because", *(time.split()[0] for _, _, time in lexicon.TENSES.values())}
    past = {"did", *(verb.english.split()[2] for verb in lexicon.VERBS)} - {"read"}
    found: list[dict[str, None]] = [{} for _ in TENSES]
    rng = np.random.default_rng(seed)
    while min(map(len, found)) * len(TENSES) < train + test:
        for sentence in sentences(200, int(rng.integers(2**32))):
            words = set(sentence)
            if words & unwanted or ("read" in words and not words & {"not", "will"}):
                continue
            tense = "future" if "will" in words else "past" if words & past else "present"
            found[TENSES.index(tense)][" ".join(sentence)] = None
    examples = [
        Example((f"{text} {STOP}",), label)
        for turn in zip(*found)
        for label, text in enumerate(turn)
    ]
    return Task("classification", TENSES, examples[test : test + train], [], examples[:test])
