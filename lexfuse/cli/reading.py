"""The options of every command that reads a lexicon."""

from lexfuse.cli.decorators import field_option, gathered
from lexfuse.lexicon.options import ReadOptions

PREFIX = "read_"

_SIDE_HELP = "The categories, labels or word lists that are {}; * matches anything."
_missing = field_option(
    "--missing", metavar="N,M", help="Codes that mean a missing score or label, such as 99,-9; or `none`."
)

# For a command that reads labels but no lexicon; the others get it as `options.missing`.
missing_option = _missing("missing")

reading_options = gathered(
    ReadOptions,
    "options",
    PREFIX,
    format=field_option(
        "--from", metavar="F", help="The lexicon's format (see `lexfuse formats`), or a .toml adapter."
    ),
    word_column=field_option("--word-column", metavar="C", help="Your list's column of words: a header or a number."),
    score_column=field_option("--score-column", metavar="C", help="Your list's column of scores or labels."),
    range=field_option("--range", type=(float, float), metavar="LOW HIGH", help="The ends of your list's scale."),
    neutral=field_option("--neutral", type=float, metavar="N", help="The neutral score in your list."),
    positive=field_option("--positive", multiple=True, metavar="A,B", help=_SIDE_HELP.format("positive")),
    negative=field_option("--negative", multiple=True, metavar="A,B", help=_SIDE_HELP.format("negative")),
    language=field_option("--lexicon-language", metavar="CODE", help="The language of your list, such as de."),
    name=field_option("--lexicon-name", metavar="NAME", help="The lexicon's name, in place of its file's."),
    encoding=field_option(
        "--lexicon-encoding", metavar="NAME", help="The encoding of a lexicon or override, such as cp1251."
    ),
    missing=_missing,
)
