"""The one tokeniser, for texts and for lexicon entries alike.

A batch is split on spaces, and only its distinct chunks, about one in eight, meet the costly patterns.
A token that the vocabulary lists stays whole; any other falls back to a simpler spelling, or to its parts.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

import polars as pl

from lexfuse.scoring.spelling import respell, rewrite, without_tags
from lexfuse.text import patterns


class Kind(IntEnum):
    """Ordered: from FACE on, a token ends a clause."""

    WORD = 0
    OTHER = 1  # A link, a handle or a symbol.
    FACE = 2  # An emoji or an emoticon.
    CLAUSE_END = 3
    SENTENCE_END = 4


_FORMS = pl.Schema({"chunk": pl.UInt32, "text": pl.String, "kind": pl.UInt8, "counted": pl.Boolean})
_TEXT = pl.col("text")


@dataclass(frozen=True)
class Tokens:
    """Every token of a batch in reading order, as its row and an index into `forms`."""

    row: pl.Series
    form: pl.Series
    forms: pl.DataFrame  # text, kind, and whether it is counted in `tokens`

    def column(self, name: str) -> pl.Series:
        return self.forms[name].gather(self.form)


class Tokeniser:
    def __init__(self, vocabulary: pl.Series | None = None, negators: Iterable[str] = ()) -> None:
        words = pl.Series("text", [] if vocabulary is None else vocabulary, pl.String)
        words = rewrite(words, words.str.contains("[^a-z -]"), lambda odd: respell(odd).str.strip_chars())
        self._known = words.filter(words != "").hash().implode()
        odd = words.filter(words.str.contains("^[^ ]*[^a-z -][^ ]*$"))
        # Entries such as `c++` and `\o/`, which the patterns would take apart.
        self._literals = odd.filter(odd.str.extract(patterns.TOKEN, 0).ne_missing(odd)).implode()
        self._negators = list(negators)

    def __call__(self, texts: pl.Series) -> Tokens:
        split = without_tags(texts.fill_null("")).str.split(" ")
        stream = split.to_frame("text").with_row_index("row").explode("text")
        # 64-bit hashes stand for strings throughout, as they join several times faster.
        hashes = stream["text"].hash()
        firsts = hashes.arg_unique()
        forms = self._forms(stream["text"].gather(firsts))
        starts = forms["chunk"].search_sorted(pl.int_range(len(firsts) + 1, dtype=pl.UInt32, eager=True))
        chunks = pl.DataFrame({"text": hashes.gather(firsts), "start": starts[:-1], "stop": starts[1:]})
        stream = stream.with_columns(hashes).join(chunks, on="text", how="left", maintain_order="left")
        stream = stream.select("row", form=pl.int_ranges("start", "stop", dtype=pl.UInt32))
        stream = stream.explode("form", empty_as_null=False)
        return Tokens(stream["row"], stream["form"], forms.drop("chunk"))

    def _forms(self, chunks: pl.Series) -> pl.DataFrame:
        """The tokens of each distinct chunk, in the chunks' order."""
        table = chunks.to_frame("text").with_row_index("chunk")
        simple = chunks.str.contains("^[a-zA-Z]+$")
        words = table.filter(simple).with_columns(
            _TEXT.str.to_lowercase(), kind=pl.lit(Kind.WORD.value, pl.UInt8), counted=True
        )
        forms = words.merge_sorted(self._extract(table.filter(~simple)), "chunk")
        return self._fall_back(forms)

    def _extract(self, chunks: pl.DataFrame) -> pl.DataFrame:
        if chunks.is_empty():
            return _FORMS.to_frame()
        pieces = chunks.with_columns(respell(chunks["text"]).str.split(" ")).explode("text")
        tokens = pieces.with_columns(self._split(pieces["text"])).explode("text", empty_as_null=False)
        kind = self._kinds(tokens["text"])
        return tokens.with_columns(kind=kind, counted=(kind == Kind.WORD) | (kind == Kind.FACE))

    def _split(self, pieces: pl.Series) -> pl.Series:
        tokens = pieces.str.extract_all(patterns.TOKEN)
        if not self._literals.list.len().item():
            return tokens
        # A literal stands alone, or in quotes or brackets, or before the sentence's punctuation.
        cores = _TEXT, _TEXT.str.strip_chars('.,!?"'), _TEXT.str.strip_chars(".,!?\"'():;")
        literal = pl.coalesce(pl.when(core.is_in(self._literals)).then(core) for core in cores)
        found = pieces.to_frame().with_columns(literal=literal).with_row_index().drop_nulls("literal")
        if found.is_empty():
            return tokens
        after = _TEXT.str.split(pl.col("literal")).list.last().str.extract_all(patterns.TOKEN)
        found = found.select("index", text=pl.concat_list("literal", after))
        return tokens.to_frame().with_row_index().update(found, on="index")["text"]

    def _kinds(self, tokens: pl.Series) -> pl.Series:
        kinds = pl.zeros(len(tokens), pl.UInt8, eager=True)
        symbolic = ~tokens.str.contains("^[a-z0-9]+$")
        literal = _TEXT.is_in(self._literals)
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
            .when(self._listed(_TEXT))
            .then(Kind.FACE.value)
            .otherwise(Kind.OTHER.value)
        )
        symbols = tokens.filter(symbolic).to_frame()
        distinct = symbols.unique().with_columns(kind=kind.cast(pl.UInt8))
        return kinds.scatter(symbolic.arg_true(), symbols.join(distinct, "text", "left", maintain_order="left")["kind"])

    def _listed(self, text: pl.Expr) -> pl.Expr:
        return text.hash().is_in(self._known)

    def _fall_back(self, forms: pl.DataFrame) -> pl.DataFrame:
        odd = pl.col("counted") & _TEXT.str.contains(f"[-_*#':;=<\u200d]|{patterns.STRETCHED}")
        unlisted = forms.with_row_index().filter(odd).filter(~self._listed(_TEXT))
        if unlisted.is_empty():
            return forms
        unlisted = unlisted.select("index", "kind", self._simpler(unlisted["text"]))
        forms = forms.with_columns(forms["text"].scatter(unlisted["index"], unlisted["text"]))
        compound = (pl.col("kind") == Kind.WORD) & _TEXT.str.contains(patterns.JOINT) & ~self._listed(_TEXT)
        return self._take_apart(forms, unlisted.filter(compound)["index"])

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
        table = pl.DataFrame({str(rank): spelling for rank, spelling in enumerate(spellings)})
        listed = (pl.when(self._listed(pl.col(rank))).then(rank) for rank in table.columns)
        return table.select(text=pl.coalesce(*listed, bare)).to_series()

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
