"""The bundled lexica. NOTICE.md gives their authors and licences."""

from pathlib import Path

BUNDLED_FUSION = Path(__file__).with_name("fused.parquet")
