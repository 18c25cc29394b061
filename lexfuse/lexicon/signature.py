"""One line that says exactly what a table is, for a paper to cite. Standard library only."""

from lexfuse.lexicon.provenance import Provenance


def signature(provenance: Provenance) -> str:
    """Each source comes with the start of its file's hash. What training found is no setting, and is left out."""
    sources = "+".join(f"{each.name}@{each.sha256[:8]}" if each.sha256 else each.name for each in provenance.sources)
    chosen = {name: _short(value) for name, value in provenance.settings.items() if name != "findings"}
    settings = [f"{name}:{value}" for name, value in chosen.items() if value]
    return "|".join([f"lexfuse:{provenance.lexfuse_version}", f"{provenance.kind}:{sources}", *settings])


def _short(value: object) -> str:
    if isinstance(value, list | tuple):
        is_curve = len(value) > 2 and all(isinstance(item, float | int) for item in value)
        return "" if is_curve else ",".join(map(_short, value))
    if isinstance(value, dict):
        return ",".join(f"{name}={_short(item)}" for name, item in value.items())
    return f"{value:g}" if isinstance(value, float) else "" if value is None else str(value)
