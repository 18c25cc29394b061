"""Record the digests of the other languages' files, after a change to one of their rules files.

python -m tools.bundle.digests
"""

import hashlib

from lexfuse.data import CLUES, DIGESTS, LANGUAGES, bundled_languages
from lexfuse.text import rules


def digests() -> str:
    files = [CLUES, *LANGUAGES.glob("*/fused.parquet")]
    files += [rules.LANGUAGES / f"{code}.toml" for code in bundled_languages() if code != "en"]
    names = {f"{file.parent.name}/{file.name}": file for file in files}
    return "".join(f"{hashlib.sha256(names[name].read_bytes()).hexdigest()[:16]} {name}\n" for name in sorted(names))


def write_digests() -> None:
    DIGESTS.write_text(digests(), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    write_digests()
