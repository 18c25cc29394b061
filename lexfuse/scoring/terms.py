"""Finding a lexicon's entries and a language's rule words, phrases included, in a stream of tokens."""

import polars as pl

from lexfuse.scoring.arrays import Index, runs, where
from lexfuse.scoring.overlaps import longest_first
from lexfuse.scoring.tokens import Kind, Tokeniser, Tokens
from lexfuse.scoring.wildcards import Prefixes

_KEY = pl.col("key")
_NO_ID = pl.lit(None, pl.UInt32)
_FOUND = pl.col("entry").is_not_null() | pl.col("rule").is_not_null()
# "can't" is also typed "cant", tokenised "ca n't", and stripped to "can t".
_CONTRACTIONS = ["nt", " n't", "n t"]


def _extended(key: pl.Series, token: pl.Series) -> pl.Series:
    """A phrase's key: its first token's hash, extended by each further token's."""
    return key.hash() ^ token


class Terms:
    def __init__(self, entries: pl.DataFrame, rule_words: pl.Series, negators: tuple[str, ...]) -> None:
        """`entries` has `entry` (its id), `word` and `wildcard`; a rule word's id is its position."""
        rules = rule_words.to_frame("word").with_row_index("rule")
        exact = pl.concat([entries.filter(~pl.col("wildcard")).drop("wildcard"), rules], how="diagonal")
        contracted = exact.filter(pl.col("word").str.contains("n't", literal=True))
        respelled = (contracted.with_columns(pl.col("word").str.replace_all("n't", each)) for each in _CONTRACTIONS)
        exact = pl.concat([exact, *respelled], rechunk=True)
        self.tokenise = Tokeniser(exact["word"], negators)
        steps = pl.concat([self._exact_steps(exact), self._wildcard_steps(entries.filter("wildcard"))], how="diagonal")
        # A token in the middle or at the end of a phrase is a key too, so that few phrases are begun in vain.
        followers = steps.filter(~pl.col("single")).select(key="token", single=True, follows=True)
        # Each key is a whole term, the start of a longer one, or both.
        keys = (
            pl.concat([steps, followers], how="diagonal")
            .group_by("key")
            .agg(
                pl.col("entry", "rule").first(ignore_nulls=True),
                pl.col("continues", "wild", "follows").any(),
                pl.col("single").max(),
            )
            .sort("key")
        )
        self._single, self._longer = keys.filter("single"), keys.filter(~pl.col("single"))
        self._single_keys, self._longer_keys = Index(self._single["key"]), Index(self._longer["key"])

    def _exact_steps(self, terms: pl.DataFrame) -> pl.DataFrame:
        plain = pl.col("word").str.contains("^[a-z]+$")
        words = terms.filter(plain).select("entry", "rule", key=pl.col("word").hash(), continues=False, single=True)
        others = terms.filter(~plain)
        steps = _steps(self.tokenise(others["word"]))
        whole = pl.concat(
            [steps.filter(~pl.col("continues")), others[steps.filter(~pl.col("continues"))["row"]]], how="horizontal"
        )
        # Where entries share a spelling, as 👍 and 👍🏽 do, the one that needed no respelling wins.
        respelled = pl.col("single") & (pl.col("text") != pl.col("word"))
        ordered = [words, whole.filter(~respelled), whole.filter(respelled), steps.filter("continues")]
        return pl.concat(ordered, how="diagonal").select(
            "key", "token", "entry", "rule", "continues", "single", wild=False
        )

    def _wildcard_steps(self, wildcards: pl.DataFrame) -> pl.DataFrame:
        if wildcards.is_empty():
            self._prefixes = Prefixes([])
            return pl.DataFrame()
        steps = _steps(Tokeniser()(wildcards["word"].str.strip_suffix("*")))
        stems = steps.filter(~pl.col("continues"))
        prefixes = stems.select(pl.when("single").then("text").otherwise(_after(pl.col("before"), pl.col("text"))))
        self._prefixes = Prefixes(zip(prefixes.to_series(), wildcards["entry"][stems["row"]], strict=True))
        return steps.filter("continues").select("key", "token", "continues", "single", wild=True)

    def find(self, tokens: Tokens) -> pl.DataFrame:
        """`start`, `stop`, `entry` and `rule` of each term found, in order and never overlapping."""
        hashes = tokens.forms["text"].hash()
        is_key, places = self._single_keys.find(hashes)
        keyed, known = where(is_key), self._single["entry", "rule", "continues", "wild", "follows"][places]
        forms = pl.DataFrame([column.clear(len(hashes)).scatter(keyed, column) for column in known]).fill_null(False)
        if self._prefixes:
            by_prefix = pl.when(tokens.forms["kind"] == Kind.WORD).then(self._prefixes.find(tokens.forms["text"]))
            forms = forms.with_columns(pl.col("entry").fill_null(by_prefix))

        def tokens_that(chosen: pl.Expr) -> pl.Series:
            return forms.select(chosen).to_series()[tokens.form]

        def starting(chosen: pl.Series, *columns: pl.Series) -> pl.DataFrame:
            start, form = where(chosen).alias("start"), tokens.form.filter(chosen)
            return pl.DataFrame([start, (start + 1).alias("stop"), *(column[form] for column in columns)])

        begins = tokens_that(pl.col("continues")) & tokens_that(pl.col("follows")).shift(-1, fill_value=False)
        if self._prefixes:
            begins |= tokens_that(pl.col("wild"))
        phrases = self._phrases(tokens, hashes, starting(begins, hashes.alias("key"), forms["wild"]))
        if phrases.is_empty():
            return starting(tokens_that(_FOUND), forms["entry"], forms["rule"])
        covered, _ = runs(phrases["start"], phrases["stop"] - phrases["start"])
        # Each phrase takes the place of its first token.
        kept = tokens_that(_FOUND).scatter(covered, False).scatter(phrases["start"], True)
        found = starting(kept, forms["entry"], forms["rule"])
        places = found["start"].search_sorted(phrases["start"], side="left")
        return found.with_columns(found[name].scatter(places, phrases[name]) for name in ("stop", "entry", "rule"))

    def _phrases(self, tokens: Tokens, hashes: pl.Series, begun: pl.DataFrame) -> pl.DataFrame:
        """Extend every begun phrase a token at a time, until none goes on."""
        found, in_row = [], pl.repeat(True, len(tokens.form) + 1, eager=True).scatter(tokens.bounds, False)
        while not (begun := begun.filter(in_row[begun["stop"]])).is_empty():
            form = tokens.form[begun["stop"]]
            begun = begun.with_columns(pl.col("stop") + 1, form=form)
            key = _extended(begun["key"], hashes[form])
            is_key, places = self._longer_keys.find(key)
            longer = self._longer[places].hstack([begun[end].filter(is_key) for end in ("start", "stop")])
            found.append(longer.filter(_FOUND).select("start", "stop", "entry", "rule"))
            if self._prefixes:
                found.append(self._wild_endings(tokens, begun.filter("wild")))
            begun = longer.filter("continues")
        if not found:
            return pl.DataFrame()
        # Exact entries come first in `found`, and so win over wildcards.
        spans = pl.concat(found).group_by("start", "stop").agg(pl.col("entry", "rule").first(ignore_nulls=True))
        return longest_first(spans)

    def _wild_endings(self, tokens: Tokens, begun: pl.DataFrame) -> pl.DataFrame:
        endings = begun.select(_after(_KEY, pl.lit(tokens.forms["text"][begun["form"]]))).to_series()
        return begun.select("start", "stop", self._prefixes.find(endings), rule=_NO_ID).drop_nulls("entry")


def _after(key: pl.Expr, text: pl.Expr) -> pl.Expr:
    """A phrase's last word, marked with the key of what precedes it. No single token starts with a space."""
    return pl.concat_str(pl.lit(""), key, text, separator=" ")


def _steps(tokens: Tokens) -> pl.DataFrame:
    """For each token of each term, the key of the term so far and the key `before` it."""
    text = tokens.column("text")
    table = pl.DataFrame([tokens.row, text, text.hash().alias("key")]).with_row_index()
    table = table.with_columns(
        token=_KEY,
        single=pl.col("row").ne_missing(pl.col("row").shift()),
        continues=pl.col("row").eq_missing(pl.col("row").shift(-1)),
    )
    steps = [table.filter("single").with_columns(before=pl.lit(None, pl.UInt64))]
    while not (begun := steps[-1].filter("continues")).is_empty():
        following = table[begun["index"] + 1]
        steps.append(following.with_columns(key=_extended(begun["key"], following["key"]), before=begun["key"]))
    return pl.concat(steps)
