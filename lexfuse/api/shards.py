"""`score` into a folder: one output for each input, here or on a cluster."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from lexfuse.api.job import Job
from lexfuse.corpus.cluster import on_cluster
from lexfuse.corpus.options import CorpusOptions
from lexfuse.corpus.read import Totals
from lexfuse.corpus.shards import Shard, file_hash, list_shards, other_outputs
from lexfuse.corpus.stream import append_columns
from lexfuse.progress import Progress

note = logging.getLogger("lexfuse").info


@dataclass(frozen=True)
class ShardScorer:
    job: Job
    options: CorpusOptions
    keep: Sequence[str] | None

    def __call__(self, shard: Shard) -> dict[str, int]:
        made_from = {"input": file_hash(shard.input), "signature": self.job.signature, "explain": self.job.explains}
        made_from |= {"keep": None if self.keep is None else list(self.keep), **asdict(self.options)}
        if earlier := shard.earlier_result(made_from):
            return earlier | {"finished_before": 1}
        job = replace(self.job, tallies=[])
        shard.output.parent.mkdir(parents=True, exist_ok=True)
        how: dict[str, Any] = {"fields": job.fields, "keep": self.keep, "metadata": job.metadata}
        totals = append_columns([shard.input], job.compute, self.options, output=shard.output, **how)
        covered, coverable = job.coverage
        result = asdict(totals) | {"covered": covered, "coverable": coverable}
        shard.sign(made_from, result)
        return result


def score_shards(
    corpora: Sequence[Any], folder: Path, scorer: ShardScorer, to: str, scheduler: str | None, progress: Progress
) -> Totals:
    shards = list_shards(corpora, folder, to, scorer.options)
    sums: Counter[str] = Counter()
    progress(f"{len(shards):,} shards", 0, len(shards))
    for done, result in enumerate(on_cluster(scheduler, scorer, shards) if scheduler else map(scorer, shards), 1):
        sums.update(result)
        progress(f"{done:,} of {len(shards):,} shards, {sums['rows']:,} rows", done, len(shards))
    skipped = sums["finished_before"]
    note(f"{folder}: {len(shards) - skipped:,} shards scored, {skipped:,} skipped as finished")
    if others := other_outputs(folder, shards):
        note(f"{folder}: also holds {len(others):,} output(s) of other runs, such as {others[0].name}")
    scorer.job.tallies.append((sums["covered"], sums["coverable"]))
    return Totals(sums["rows"], sums["skipped"], sums["bytes"])
