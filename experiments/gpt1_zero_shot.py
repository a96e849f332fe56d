"""GPT-1 on two tasks that it was never trained for, using its next-token probabilities alone."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from experiments.task_scores import majority_baseline, task_scores
from seqlab import data, gpt
from seqlab.training import batches_by_length
from solutions.reference import gpt1

SEED = None
TOLERANCE = 0.005
SPLITTERS = {"gpt1": gpt.split_like_gpt1, "transformers": gpt.split_like_transformers}


def run(device: torch.device) -> dict[str, Any]:
    model = gpt1.load_pretrained().to(device)
    sst2, copa = data.sst2(), data.copa()
    figures: dict[str, Any] = {
        "sst2": {"split": "dev", "majority": majority_baseline(sst2, sst2.valid)},
        "copa": {"split": "test", "majority": majority_baseline(copa, copa.test)},
    }
    for name, split_words in SPLITTERS.items():
        tokenizer = gpt.released_tokenizer(gpt1.apply_bpe, split_words)
        figures["sst2"][name] = task_scores(sentiments(model, tokenizer, sst2.valid), sst2.valid)
        answers = [likelier_answer(model, tokenizer, texts) for texts, _ in tqdm(copa.test, "COPA")]
        figures["copa"][name] = task_scores(answers, copa.test)
    return figures


@torch.no_grad()
def sentiments(
    model: gpt1.GPT, tokenizer: gpt.Tokenizer, examples: Sequence[data.Example]
) -> list[int]:
    """After each sentence and "very", is "negative" (0) or "positive" (1) the likelier word?"""
    prompts = [tokenizer.encode(f"{texts[0]} very") for texts, _ in examples]
    words = tokenizer.encode("negative positive")
    predictions = np.zeros(len(prompts), int)
    batches = batches_by_length(list(map(len, prompts)), 16, np.random.default_rng(0))
    for batch in tqdm(batches, "SST-2"):
        ids, lengths = gpt.padded([prompts[i] for i in batch], model.token_embedding.weight.device)
        last = model.hidden_states(ids)[0][range(len(batch)), lengths - 1]
        predictions[batch] = model.logits(last)[:, words].argmax(dim=1).tolist()
    return predictions.tolist()


def likelier_answer(model: gpt1.GPT, tokenizer: gpt.Tokenizer, texts: Sequence[str]) -> int:
    """The answer whose tokens have the higher mean log-probability after the context."""
    context, *answers = map(tokenizer.encode, texts)
    means = [fmean(gpt.log_probs_of(model, context + ids)[-len(ids) :]) for ids in answers]
    return int(np.argmax(means))
