"""The paper's protocol: average each text's label vectors, fit a logistic regression on train, report on test."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lexfuse.errors import LexfuseError
from lexfuse.evaluation.features import WordFeatures
from lexfuse.evaluation.statistics import accuracy_interval, macro_f1, paired_p, spearman
from lexfuse.lexicon.scales import Floats
from lexfuse.progress import Progress
from lexfuse.scoring.scorer import Scorer
from lexfuse.scoring.usage import usage

# More distinct labels than this are measurements, not classes.
MAX_CLASSES = 50


@dataclass(frozen=True)
class Contender:
    """A lexicon in the benchmark. A fusion has two rows, for its beta and its mean; a source has one."""

    scorer: Scorer
    rows: dict[str, WordFeatures]


@dataclass(frozen=True)
class _Row:
    predicted: Floats
    coverage: float | None = None
    spearman: float | None = None
    signature: str | None = None


def lexicon_rows(
    dataset: str, train: pl.DataFrame, test: pl.DataFrame, contenders: Sequence[Contender], progress: Progress
) -> list[dict[str, Any]]:
    known, truth = train["label"].to_numpy(), test["label"].to_numpy()
    classes, counts = np.unique(known, return_counts=True)
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise LexfuseError(
            f"{dataset}: train has {len(classes):,} distinct labels; a classifier needs 2 to {MAX_CLASSES}, "
            "so group them or name another field with --label-field"
        )
    rows, combined = {}, []
    for done, contender in enumerate(contenders):
        progress(f"{dataset}: {next(iter(contender.rows))}", done, len(contenders))
        on_train, on_test = usage(contender.scorer, train["text"]), usage(contender.scorer, test["text"])
        polarity = on_test.signed @ contender.scorer.lexicon.values
        # Rounded, so that texts which tie in `score` are not ranked here by the noise of addition.
        agreement = spearman(polarity.round(12), truth)
        for name, vectors in contender.rows.items():
            features = vectors.averaged(on_train), vectors.averaged(on_test)
            rows[name] = _Row(_classify(*features, known), on_test.coverage, agreement, contender.scorer.signature)
            if not contender.scorer.lexicon.is_fusion:
                combined.append(features)
    if len(combined) > 1:
        of_train, of_test = map(np.hstack, zip(*combined, strict=True))
        rows["combined"] = _Row(_classify(of_train, of_test, known))
    rows["majority"] = _Row(np.full(len(truth), classes[counts.argmax()]))
    best = max(rows.values(), key=lambda row: (row.predicted == truth).sum())
    return [{"dataset": dataset, "lexicon": name, **_figures(row, best, truth)} for name, row in rows.items()]


def _classify(train: Floats, test: Floats, labels: Floats) -> Floats:
    classes, numbered = np.unique(labels, return_inverse=True)
    # Averages over tokens are tiny, and unscaled they would be regularised away.
    classifier = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return classes[classifier.fit(train, numbered).predict(test)]


def _figures(row: _Row, best: _Row, truth: Floats) -> dict[str, Any]:
    correct: NDArray[np.bool_] = row.predicted == truth
    low, high = accuracy_interval(correct)
    return {
        "accuracy": float(correct.mean()),
        "accuracy_low": low,
        "accuracy_high": high,
        "macro_f1": macro_f1(truth, row.predicted),
        "coverage": row.coverage,
        "spearman": row.spearman,
        "p_accuracy": None if row is best else paired_p(correct, best.predicted == truth),
        "rows": len(truth),
        "signature": row.signature,
    }
