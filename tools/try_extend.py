"""Run `extend` once with the real encoder, on few words, and check that it carries meaning."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import lexfuse


def main() -> None:
    with TemporaryDirectory() as folder:
        swedish = Path(folder, "swedish.parquet")
        arguments = ["extend", "bundled", "--language", "sv", "--words", "3000", "-o", str(swedish)]
        subprocess.run([sys.executable, "-m", "lexfuse", *arguments], check=True)
        score = lexfuse.scorer(swedish)
        praise, complaint = (
            score(text)["polarity"] for text in ("En fantastisk och vacker dag", "Dålig, hemskt dålig")
        )
    if not complaint < 0 < praise:
        sys.exit(f"Swedish praise scored {praise}, and a complaint {complaint}")


if __name__ == "__main__":
    main()
