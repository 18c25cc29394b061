"""`--help` for a command with many options: in groups, the common ones first."""

import click

from lexfuse.cli import corpus, reading

_COMMON = (
    "--text-field",
    "--label-field",
    "--neutral-labels",
    "--lexicon",
    "--output",
    "--keep",
    "--explain",
    "--language",
    "--help",
)
_MODELS = ("--model", "--author-field", "--vectors", "--seed", "--gpu")
_OUTPUT = ("--to", "--scheduler", "--json", "--markdown", "--plot")
_TITLES = COMMON, SCORING, OUTPUT, CORPUS, LEXICON, MODELS = (
    "Common options",
    "How texts are scored",
    "Output",
    "If the corpus is not read as it should be",
    "If a lexicon of your own is not read as it should be",
    "Rating models",
)


class GroupedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        options.sort(key=lambda each: _rank(each.opts))
        for title in _TITLES:
            records = [each.get_help_record(ctx) for each in options if _title(each) == title]
            if any(records):
                with formatter.section(title):
                    formatter.write_dl(list(filter(None, records)))


def _rank(flags: list[str]) -> int:
    return next((_COMMON.index(flag) for flag in flags if flag in _COMMON), len(_COMMON))


def _title(option: click.Parameter) -> str:
    for title, flags in (COMMON, _COMMON), (MODELS, _MODELS), (OUTPUT, _OUTPUT):
        if set(option.opts) & set(flags):
            return title
    name = option.name or ""
    return CORPUS if name.startswith(corpus.PREFIX) else LEXICON if name.startswith(reading.PREFIX) else SCORING
