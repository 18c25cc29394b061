"""A folder with one output for each input file, and receipts that let a rerun skip those that are finished."""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lexfuse.corpus.inputs import list_inputs
from lexfuse.corpus.options import CorpusOptions
from lexfuse.corpus.recognise import format_by_name, unpacked_name
from lexfuse.errors import LexfuseError
from lexfuse.io.files import remove_drafts, whole_file

_RECEIPT = ".done"


@dataclass(frozen=True)
class Shard:
    """The paths are absolute, as a worker has its own working folder."""

    input: Path
    output: Path

    @property
    def receipt(self) -> Path:
        return self.output.with_name(f".{self.output.name}{_RECEIPT}")

    def earlier_result(self, made_from: dict[str, Any]) -> dict[str, int] | None:
        """What `sign` recorded, if the output is still the one that was made from the same input and settings."""
        try:
            receipt = json.loads(self.receipt.read_bytes())
            is_same = receipt["made_from"] == made_from and receipt["output"] == file_hash(self.output)
            return receipt["result"] if is_same else None
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None

    def sign(self, made_from: dict[str, Any], result: dict[str, int]) -> None:
        with whole_file(self.receipt) as draft:
            draft.write_text(json.dumps({"made_from": made_from, "output": file_hash(self.output), "result": result}))
        remove_drafts(self.output)


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def list_shards(corpora: Sequence[Any], folder: Path, kind: str, options: CorpusOptions) -> list[Shard]:
    """Outputs are named like their inputs, and keep the folders in which those differ."""
    if folder.exists() and not folder.is_dir():
        raise LexfuseError(f"{folder}: is a file; name a folder for the outputs")
    paths = []
    for source in list_inputs(corpora, options):
        if not (isinstance(source.content, Path) and source.content.is_file()):
            raise LexfuseError(f"{source.name}: is not one file, so it cannot be a shard; name a file with -o")
        paths.append(source.content.parent.resolve() / source.content.name)
    folder, common = folder.resolve(), Path(os.path.commonpath([path.parent for path in paths]))
    read = [Path(each).resolve() for each in corpora if Path(each).is_dir()]
    if any(path.resolve().is_relative_to(folder) for path in paths) or any(map(folder.is_relative_to, read)):
        raise LexfuseError(f"{folder}: overlaps the inputs, which outputs would replace or join; choose another folder")
    shards: dict[str, Shard] = {}
    for path in dict.fromkeys(paths):
        output = folder / path.parent.relative_to(common) / f"{_bare_name(path)}.{kind}"
        # Some file systems ignore letter case.
        if (other := shards.setdefault(str(output).lower(), Shard(path, output))).input != path:
            raise LexfuseError(f"{path}: would share the output {output.name} with {other.input}; rename one of them")
    return list(shards.values())


def other_outputs(folder: Path, shards: Sequence[Shard]) -> list[Path]:
    """Those of earlier runs on other inputs, which a reader of the whole folder would take for this run's."""
    receipts = set(folder.resolve().rglob(f".*{_RECEIPT}")) - {shard.receipt for shard in shards}
    outputs = (receipt.with_name(receipt.name[1:].removesuffix(_RECEIPT)) for receipt in receipts)
    return sorted(output for output in outputs if output.exists())


def _bare_name(path: Path) -> str:
    return unpacked_name(path).stem if format_by_name(path) else unpacked_name(path).name
