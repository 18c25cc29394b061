"""A benchmark's rows as people read them. Standard library only."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from lexfuse.io.printable import printable

_PERCENTAGES = {"macro_f1": "macro-F1", "coverage": "coverage", "spearman": "Spearman"}
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&$~#]|(?<![^\W_])_|_(?![^\W_])")


class Figure(str):
    """A number that is already spelled, and is still aligned as one."""


def readable(rows: Sequence[Mapping[str, Any]]) -> list[dict[str, str]]:
    """The rows of one dataset, all of lexica or all of models. Shares and correlations are times 100."""
    kind = "model" if rows[0].get("model") else "lexicon"
    table = []
    for row in rows:
        cells = {"accuracy": _percent(row["accuracy"])}
        cells["95% interval"] = f"{_percent(row['accuracy_low'])}–{_percent(row['accuracy_high'])}"
        cells["p vs best"] = _p(row["p_accuracy"])
        for name, heading in _PERCENTAGES.items():
            if any(each.get(name) is not None for each in rows):
                cells[heading] = _percent(row[name])
        if kind == "model":
            cells |= {"RMSE": f"{row['rmse']:.3f}", "p vs best RMSE": _p(row["p_rmse"])}
        table.append({kind: row[kind], **{heading: Figure(cell) for heading, cell in cells.items()}})
    return table


def as_markdown(title: str, rows: Sequence[Mapping[str, str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(cells)} |"

    rule = ["---:" if isinstance(cell, Figure) else "---" for cell in rows[0].values()]
    body = [line([cell if isinstance(cell, Figure) else _escaped(cell) for cell in row.values()]) for row in rows]
    return "\n".join([f"**{_escaped(title)}**", "", line(list(rows[0])), line(rule), *body, ""])


def _escaped(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", printable(text))


def _percent(share: float | None) -> str:
    return "" if share is None else f"{100 * share:.1f}"


def _p(p: float | None) -> str:
    return "best" if p is None else "< 0.001" if p < 0.001 else f"{p:.3f}"
