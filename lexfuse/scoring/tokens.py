"""The one tokeniser, for texts and for lexicon entries alike.

A batch is split on spaces, and only its distinct chunks, about one in eight, meet the costly patterns.
A token that the vocabulary lists stays whole; any other falls back to a simpler spelling, or to its parts.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

import polars as pl

from lexfuse.scoring.arrays import bounds_of, membership, nearly_distinct, numbers, repeated, runs, where
from lexfuse.scoring.spelling import respell, rewrite, without_tags
from lexfuse.text import patterns


class Kind(IntEnum):
    """Ordered: from FACE on, a token ends a clause."""

    WORD = 0
    OTHER = 1  # A link, a handle or a symbol.
    FACE = 2  # An emoji or an emoticon.
    CLAUSE_END = 3
    SENTENCE_END = 4


_TEXT = pl.col("text")


@dataclass(frozen=True)
class Tokens:
    """Every token of a batch in reading order, as an index into `forms`."""

    form: pl.Series
    forms: pl.DataFrame  # text, kind, and whether it is counted in `tokens`
    bounds: pl.Series  # Where each row's tokens start, and where the last row's stop.

    @property
    def row(self) -> pl.Series:
        return self.rows_at(numbers(len(self.form)))

    def per_row(self, places: pl.Series) -> pl.Series:
        """How many of the places, which are in order, each row holds."""
        return places.search_sorted(self.bounds, side="left").diff(null_behavior="drop")

    def rows_at(self, places: pl.Series) -> pl.Series:
        return repeated(numbers(len(self.bounds) - 1), self.per_row(places)).alias("row")

    @property
    def counts(self) -> pl.Series:
        return self.per_row(where(self.column("counted")))

    def column(self, name: str) -> pl.Series:
        return self.forms[name][self.form]


class Tokeniser:
    def __init__(self, vocabulary: pl.Series | None = None, negators: Iterable[str] = ()) -> None:
        words = pl.Series("text", [] if vocabulary is None else vocabulary, pl.String)
        words = rewrite(words, words.str.contains("[^a-z -]"), lambda odd: respell(odd).str.strip_chars())
        self._listed = membership(words.filter(words != ""))
        odd = words.filter(words.str.contains("^[^ ]*[^a-z -][^ ]*$"))
        # Entries such as `c++` and `\o/`, which the patterns would take apart.
        self._is_literal = membership(odd.filter(odd.str.extract(patterns.TOKEN, 0).ne_missing(odd)))
        self._negators = list(negators)

    def __call__(self, texts: pl.Series) -> Tokens:
        split = without_tags(texts.fill_null("")).str.split(" ")
        chunks = split.explode(empty_as_null=False).alias("text")
        # 64-bit hashes stand for strings throughout, as they compare several times faster.
        chosen, which = nearly_distinct(chunks.hash())
        forms = self._forms(chunks[chosen])
        starts = forms["chunk"].search_sorted(numbers(len(chosen) + 1), side="left")
        form, bounds = runs(starts[which], (starts[1:] - starts[:-1])[which])
        return Tokens(form, forms.drop("chunk"), bounds[bounds_of(split.list.len())])

    def _forms(self, chunks: pl.Series) -> pl.DataFrame:
        """The tokens of each distinct chunk, in the chunks' order."""
        table, lowered = chunks.to_frame().with_row_index("chunk"), chunks.str.to_lowercase()
        plain = chunks.str.contains(patterns.IS_PLAIN) & ~lowered.str.contains_any(patterns.TRIPLES)
        plain &= ~self._is_literal(lowered)  # Such as `anon.`
        words = table.with_columns(lowered).filter(plain)
        bare = words["text"].str.strip_chars_end(".!?,:;)")
        marks = words.with_columns(_TEXT.str.strip_prefix(bare)).filter(_TEXT != "")
        mark = pl.when(_TEXT.is_in(list(",:;)"))).then(Kind.CLAUSE_END.value).otherwise(Kind.SENTENCE_END.value)
        others = table.filter(~plain)
        is_link = others["text"].str.contains(patterns.IS_LINK)
        forms = [
            words.with_columns(bare, kind=pl.lit(Kind.WORD.value, pl.UInt8), counted=True),
            marks.with_columns(kind=mark.cast(pl.UInt8), counted=False),
            others.filter(is_link).with_columns(
                text=pl.lit("@"), kind=pl.lit(Kind.OTHER.value, pl.UInt8), counted=False
            ),
            self._fall_back(self._extract(others.filter(~is_link))),
        ]
        return pl.concat(forms, rechunk=True).sort("chunk", maintain_order=True)

    def _extract(self, chunks: pl.DataFrame) -> pl.DataFrame:
        pieces = chunks.with_columns(respell(chunks["text"]).str.split(" ")).explode("text", empty_as_null=False)
        tokens = pieces.with_columns(self._split(pieces["text"])).explode("text", empty_as_null=False)
        kind = self._kinds(tokens["text"])
        return tokens.with_columns(kind=kind, counted=(kind == Kind.WORD) | (kind == Kind.FACE))

    def _split(self, pieces: pl.Series) -> pl.Series:
        tokens = pieces.str.extract_all(patterns.TOKEN)
        # A literal stands alone, or in quotes or brackets, or before the sentence's punctuation.
        cores = pieces, pieces.str.strip_chars('.,!?"'), pieces.str.strip_chars(".,!?\"'():;")
        literal = pl.coalesce(pl.when(self._is_literal(core)).then(core) for core in cores)
        found = pieces.to_frame().with_columns(literal=literal).with_row_index().drop_nulls("literal")
        if found.is_empty():
            return tokens
        after = _TEXT.str.split(pl.col("literal")).list.last().str.extract_all(patterns.TOKEN)
        found = found.select("index", text=pl.concat_list("literal", after))
        return tokens.to_frame().with_row_index().update(found, on="index")["text"]

    def _kinds(self, tokens: pl.Series) -> pl.Series:
        symbolic = where(~tokens.str.contains("^[a-z0-9]+$"))
        chosen, which = nearly_distinct(tokens[symbolic].hash())
        symbols = tokens[symbolic[chosen]]
        literal = pl.lit(self._is_literal(symbols))
        kind = (
            pl.when(literal & ~_TEXT.str.contains(r"\pL\pL|^\pL\+|^\pL[#*]"))
            .then(Kind.FACE.value)
            .when(literal | _TEXT.str.contains(patterns.IS_WORD))
            .then(Kind.WORD.value)
            .when(_TEXT.str.contains(patterns.IS_FACE))
            .then(Kind.FACE.value)
            .when(_TEXT.str.contains(patterns.IS_SENTENCE_END))
            .then(Kind.SENTENCE_END.value)
            .when(_TEXT.str.contains(patterns.IS_CLAUSE_END))
            .then(Kind.CLAUSE_END.value)
            # A symbol that a lexicon lists, such as a star or a note, is used as an emoji.
            .when(self._listed(symbols))
            .then(Kind.FACE.value)
            .otherwise(Kind.OTHER.value)
        )
        kinds = symbols.to_frame().select(kind.cast(pl.UInt8)).to_series()
        return pl.zeros(len(tokens), pl.UInt8, eager=True).scatter(symbolic, kinds[which])

    def _fall_back(self, forms: pl.DataFrame) -> pl.DataFrame:
        odd = pl.col("counted") & _TEXT.str.contains(f"[-_*#':;=<\u200d]|{patterns.STRETCHED}")
        unlisted = forms.with_row_index().filter(odd, ~self._listed(forms["text"]))
        if unlisted.is_empty():
            return forms
        unlisted = unlisted.select("index", "kind", self._simpler(unlisted["text"]))
        forms = forms.with_columns(forms["text"].scatter(unlisted["index"], unlisted["text"]))
        compound = (pl.col("kind") == Kind.WORD) & _TEXT.str.contains(patterns.JOINT)
        return self._take_apart(forms, unlisted.filter(compound, ~self._listed(unlisted["text"]))["index"])

    def _simpler(self, tokens: pl.Series) -> pl.Series:
        """The first simpler spelling that is listed; failing that, the token without its affixes."""
        bare = tokens.str.replace_all(patterns.AFFIXES, "")
        stretched = bare.str.contains(f"[:;=<]|{patterns.STRETCHED}")
        single = rewrite(bare, stretched, lambda long: long.str.replace_all(*patterns.RUNS_TO_ONE))
        spellings = [
            tokens.str.replace_all("_", "", literal=True),
            bare,
            bare.str.replace_all("[-_]", ""),
            rewrite(bare, stretched, lambda long: long.str.replace_all(*patterns.RUNS_TO_TWO)),
            single,
            single.str.replace(*patterns.NOSE),
        ]
        listed = (pl.when(self._listed(spelling)).then(spelling) for spelling in spellings)
        return pl.select(text=pl.coalesce(*listed, bare)).to_series()

    def _take_apart(self, forms: pl.DataFrame, compounds: pl.Series) -> pl.DataFrame:
        """A compound's parts can match, and it still counts as one token."""
        if compounds.is_empty():
            return forms
        forms = forms.with_row_index()
        parts = _TEXT.str.replace_all(patterns.JOINT, " ")
        # A negator inside a compound reaches no further than the compound: "non-stop fun".
        negated = parts.str.split(" ").list.eval(pl.element().is_in(self._negators)).list.any()
        parts = pl.when(negated).then(parts + " ,").otherwise(parts).str.split(" ")
        apart = (
            forms[compounds]
            .with_columns(text=parts)
            .explode("text")
            .with_columns(
                kind=pl.when(_TEXT == ",").then(Kind.CLAUSE_END.value).otherwise("kind").cast(pl.UInt8),
                counted=pl.col("index").is_first_distinct(),
            )
        )
        return forms.remove(pl.col("index").is_in(compounds.implode())).merge_sorted(apart, "index").drop("index")


def words(texts: pl.Series) -> pl.DataFrame:
    """`row`, `text` and `kind` of every token, where no lexicon is at hand."""
    tokens = Tokeniser()(texts)
    return pl.DataFrame([tokens.row, tokens.column("text"), tokens.column("kind")])
