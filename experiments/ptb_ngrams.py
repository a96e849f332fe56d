"""The reference n-gram models on Penn Treebank. Settings are tuned on the validation set."""

import math
from collections import Counter
from typing import Any

import torch
from tqdm import tqdm

from seqlab import data
from seqlab.ngrams import LanguageModel, NGram
from seqlab.tokens import BOS
from solutions.reference import perplexity as reference

SEED = None
TOLERANCE = 1e-6
ORDERS = (1, 2, 3, 4, 5)
K_GRID = (1.0, 0.1, 0.01, 0.001, 0.0001)
WEIGHT_GRID = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99)


def run(device: torch.device) -> dict[str, Any]:
    """Counting is plain Python, so `device` makes no difference."""
    corpus = data.ptb()
    vocab_size = len(corpus.vocabulary)

    def perplexity(model: LanguageModel, sentences: list[list[str]], order: int) -> float:
        return reference.corpus_perplexity(reference.token_log_probs(model, sentences, order))

    def unsmoothed(counts: Counter[NGram], order: int) -> dict[str, float]:
        def seen(context: NGram, token: str) -> float:
            return float((*context, token) in counts)

        scores = reference.token_log_probs(seen, corpus.test, order)
        unseen = sum(sentence.count(-math.inf) for sentence in scores)
        return {
            "train": perplexity(reference.add_k_model(counts, vocab_size, 0), corpus.train, order),
            "unseen_test_share": unseen / sum(map(len, scores)),
        }

    def add_k(counts: Counter[NGram], order: int) -> dict[str, float]:
        models = {k: reference.add_k_model(counts, vocab_size, k) for k in K_GRID}
        k = min(K_GRID, key=lambda k: perplexity(models[k], corpus.valid, order))
        return {
            "k": k,
            "test": perplexity(models[k], corpus.test, order),
            "add_one_test": perplexity(models[1.0], corpus.test, order),
        }

    # Each order keeps the weights of the one below and tunes its own.
    weights: list[float] = []

    def interpolated(counts: Counter[NGram], order: int) -> dict[str, Any]:
        weights.append(0.0)
        # The model reads `weights` whenever it is called, so the counts are totalled only once.
        model = reference.interpolated_model(counts, vocab_size, weights)

        def valid_with(weight: float) -> float:
            weights[-1] = weight
            return perplexity(model, corpus.valid, order)

        weights[-1] = min(WEIGHT_GRID, key=valid_with)
        return {"weights": list(weights), "test": perplexity(model, corpus.test, order)}

    def kneser_ney(counts: Counter[NGram], order: int) -> dict[str, Any]:
        adjusted = reference.adjusted_counts(counts, order)
        discounts = [reference.kneser_ney_discounts(adjusted, n) for n in range(1, order + 1)]
        model = reference.kneser_ney_model(adjusted, vocab_size, discounts)
        return {
            "discounts": discounts,
            "valid": perplexity(model, corpus.valid, order),
            "test": perplexity(model, corpus.test, order),
        }

    orders = {}
    for order in tqdm(ORDERS, desc="n-gram orders"):
        counts = reference.count_ngrams(corpus.train, order)
        whole = _with_whole_context(counts, order)
        orders[order] = {
            "ngrams": len(counts),
            "unsmoothed": unsmoothed(whole, order),
            "add_k": add_k(whole, order),
            "interpolated": interpolated(counts, order),
            "kneser_ney": kneser_ney(counts, order),
        }
    return {
        "vocab_size": vocab_size,
        "train_tokens": sum(len(sentence) + 1 for sentence in corpus.train),
        "test_tokens": sum(len(sentence) + 1 for sentence in corpus.test),
        "orders": orders,
    }


def _with_whole_context(counts: Counter[NGram], order: int) -> Counter[NGram]:
    """All that a model reads if it never backs off. Totalling the rest would be wasted."""
    return Counter({g: count for g, count in counts.items() if len(g) == order or g[0] == BOS})
