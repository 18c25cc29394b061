"""Negation, intensifiers and contrast: the factor by which a match's neighbours scale it."""

from enum import IntEnum

import polars as pl

from lexfuse.scoring.arrays import repeated, runs, where
from lexfuse.scoring.tokens import Kind, Tokens
from lexfuse.text.rules import Rules


class Role(IntEnum):
    """Ordered: from CLAUSE_END on, a word ends a clause."""

    EXCEPTION = 0
    NEGATOR = 1
    INTENSIFIER = 2
    CLAUSE_END = 3
    CONTRAST = 4


_ROLE = pl.col("role")


class Context:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        roles = {
            Role.EXCEPTION: rules.exceptions,
            Role.NEGATOR: rules.negators,
            Role.INTENSIFIER: tuple(rules.intensifiers),
            Role.CLAUSE_END: rules.clause_ends,
            Role.CONTRAST: rules.contrasts,
        }
        listed = [(word, role.value, rules.intensifiers.get(word)) for role, words in roles.items() for word in words]
        self.words = pl.DataFrame(listed, {"word": pl.String, "role": pl.UInt8, "factor": pl.Float64}, orient="row")

    def weigh(self, tokens: Tokens, found: pl.DataFrame) -> pl.DataFrame:
        """The matches among the terms found, with `factor`, `negated` and `intensified`."""
        cues, is_match = found.with_row_index().drop_nulls("rule"), found["entry"].is_not_null()
        if cues.is_empty():
            return found.filter(is_match).with_columns(factor=1.0, negated=False, intensified=False)
        cues = cues.with_columns(self.words["role"][cues["rule"]])
        kinds, one_more = tokens.column("kind"), pl.Series([True])
        clause_ends = (kinds >= Kind.FACE).scatter(cues.filter(_ROLE >= Role.CLAUSE_END)["start"], True)
        # A scope stops at a clause's end, or just past the row's last token.
        limits = where(pl.concat([clause_ends, one_more]).scatter(tokens.bounds, True))
        negators = _scopes(cues.filter(_ROLE == Role.NEGATOR), self._rules.negation_window, limits)
        intensifiers = _scopes(cues.filter(_ROLE == Role.INTENSIFIER), self._rules.intensity_window, limits)

        # A negator is never negated: "no, no" and "no no" say the same.
        is_target = is_match.clone().scatter(negators["index"], False)
        targets = found["start"].filter(is_target)
        # "pretty" is a word of its own in "she is pretty", and only an intensifier in "pretty bad".
        is_match.scatter(pl.concat([_reaching(negators, targets), _reaching(intensifiers, targets)]), False)
        matches = found.filter(is_match)
        negator = _in_scope(matches["start"], negators, negators["start"])
        intensifier = _in_scope(matches["start"], intensifiers, intensifiers["start"])
        boost = _in_scope(matches["start"], intensifiers, self.words["factor"][intensifiers["rule"]])
        negated = negator.is_not_null() & is_target.filter(is_match)
        # "not very good" is no worse than "not good", but "really not good" is.
        intensified = (intensifier.is_not_null() & ~(negated & (negator < intensifier))).fill_null(False)
        sentence_starts = where(pl.concat([one_more, kinds == Kind.SENTENCE_END]).scatter(tokens.bounds, True))
        conceded = _before(matches["start"], cues.filter(_ROLE == Role.CONTRAST)["start"], sentence_starts)
        return matches.with_columns(
            factor=pl.when(negated).then(self._rules.negation_factor).otherwise(1.0)
            * pl.when(intensified).then(boost).otherwise(1.0)
            * pl.when(conceded).then(self._rules.before_contrast).otherwise(1.0),
            negated=negated,
            intensified=intensified,
        )


def _scopes(cues: pl.DataFrame, window: int, limits: pl.Series) -> pl.DataFrame:
    """Each cue reaches from its `stop` up to `limit`."""
    clause_end = limits[limits.search_sorted(cues["stop"], side="left")]
    return cues.with_columns(limit=pl.min_horizontal(pl.col("stop") + window, clause_end))


def _reaching(scopes: pl.DataFrame, targets: pl.Series) -> pl.Series:
    """The cues that have a target in their scope."""
    return scopes["index"].filter(
        targets.search_sorted(scopes["limit"], side="left") > targets.search_sorted(scopes["stop"], side="left")
    )


def _in_scope(places: pl.Series, scopes: pl.DataFrame, values: pl.Series) -> pl.Series:
    """The value of the nearest cue whose scope holds each place; null where there is none."""
    first, stop = (places.search_sorted(scopes[end], side="left") for end in ("stop", "limit"))
    lengths = stop.clip(upper_bound=first.shift(-1, fill_value=len(places))) - first
    return values.clear(len(places)).scatter(runs(first, lengths)[0], repeated(values, lengths))


def _before(places: pl.Series, contrasts: pl.Series, sentence_starts: pl.Series) -> pl.Series:
    """Whether a contrast word follows each place within its sentence."""
    starts = sentence_starts[sentence_starts.search_sorted(contrasts, side="right") - 1]
    return _in_scope(places, pl.DataFrame({"stop": starts, "limit": contrasts}), contrasts).is_not_null()
