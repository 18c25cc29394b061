"""Negation, intensifiers and contrast: the factor by which a match's neighbours scale it."""

from enum import IntEnum

import polars as pl

from lexfuse.scoring.tokens import Kind, Tokens
from lexfuse.text.rules import Rules


class Role(IntEnum):
    """Ordered: from CLAUSE_END on, a word ends a clause."""

    EXCEPTION = 0
    NEGATOR = 1
    INTENSIFIER = 2
    CLAUSE_END = 3
    CONTRAST = 4


_ROLE, _START = pl.col("role"), pl.col("start")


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
        """The matches among the terms found, with `row`, `factor`, `negated` and `intensified`."""
        found = found.with_columns(self.words["role"].gather(found["rule"]), tokens.row.gather(found["start"]))
        matches = found.drop_nulls("entry")
        cues = found.drop_nulls("rule")
        if cues.is_empty() or matches.is_empty():
            return matches.with_columns(factor=1.0, negated=False, intensified=False)
        kinds = tokens.column("kind")
        places = pl.int_range(len(kinds), dtype=pl.UInt32, eager=True)
        row_ends = (tokens.row != tokens.row.shift(-1)).fill_null(True)
        clause_ends = (kinds >= Kind.FACE).scatter(cues.filter(_ROLE >= Role.CLAUSE_END)["start"], True)
        # A scope stops at a clause's end, or just past the row's last token.
        limits = places.filter(clause_ends).append(places.filter(row_ends) + 1).sort()
        negators = _scopes(cues.filter(_ROLE == Role.NEGATOR), self._rules.negation_window, limits)
        intensifiers = _scopes(cues.filter(_ROLE == Role.INTENSIFIER), self._rules.intensity_window, limits)

        # A negator is never negated: "no, no" and "no no" say the same.
        targets = matches.filter(_ROLE.ne_missing(Role.NEGATOR))["start"]
        at_work = pl.concat([_reaching(negators, targets), _reaching(intensifiers, targets)])
        # "pretty" is a word of its own in "she is pretty", and only an intensifier in "pretty bad".
        matches = matches.filter(~_START.is_in(at_work.implode()))
        negator = _in_scope(matches["start"], negators, "start")
        intensifier = _in_scope(matches["start"], intensifiers, "start")
        boost = self.words["factor"].gather(_in_scope(matches["start"], intensifiers, "rule"))
        negated = negator.is_not_null() & matches["role"].ne_missing(Role.NEGATOR)
        # "not very good" is no worse than "not good", but "really not good" is.
        intensified = (intensifier.is_not_null() & ~(negated & (negator < intensifier))).fill_null(False)
        sentence_starts = places.filter((kinds == Kind.SENTENCE_END) | row_ends) + 1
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
    clause_end = limits.gather(limits.search_sorted(cues["stop"], side="left"))
    return cues.select("start", "stop", "rule", limit=pl.min_horizontal(pl.col("stop") + window, clause_end))


def _reaching(scopes: pl.DataFrame, targets: pl.Series) -> pl.Series:
    """Where the cues start that have a target in their scope."""
    return scopes["start"].filter(
        targets.search_sorted(scopes["limit"], side="left") > targets.search_sorted(scopes["stop"], side="left")
    )


def _in_scope(places: pl.Series, scopes: pl.DataFrame, column: str) -> pl.Series:
    """A column of the nearest cue whose scope holds each place; null where there is none."""
    nearest = places.to_frame("place").join_asof(scopes, left_on="place", right_on="stop", check_sortedness=False)
    return nearest.select(pl.when(pl.col("place") < pl.col("limit")).then(column)).to_series()


def _before(places: pl.Series, contrasts: pl.Series, sentence_starts: pl.Series) -> pl.Series:
    """Whether a contrast word follows each place within its sentence."""
    starts = pl.Series([0], dtype=pl.UInt32).append(sentence_starts)
    scopes = pl.DataFrame(
        {"stop": starts.gather(starts.search_sorted(contrasts, side="right") - 1), "limit": contrasts}
    )
    return _in_scope(places, scopes, "limit").is_not_null()
