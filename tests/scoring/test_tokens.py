"""What a text matches, however it is written."""

import pytest

import lexfuse

SPELLINGS = [
    ("TASTY Tasty ｔａｓｔｙ 𝐭𝐚𝐬𝐭𝐲", ["tasty"] * 4),
    ("«tasty» ‘tasty’ tasty… tasty,stale tasty/stale", ["tasty"] * 4 + ["stale", "tasty", "stale"]),
    ("tasty. tasty!!! tasty?, Tasty.stale", ["tasty"] * 4 + ["stale"]),
    ("tasty\u00a0stale\ttasty\u200bstale", ["tasty", "stale"] * 2),
    ("tas\u00adty tasty™", ["tasty"] * 2),
    ("cre\u0300me CRÈME ВКУСНО süß", ["crème", "crème", "вкусно", "süss"]),
    ("tastyness untasty finely refine", []),
    ("None, NaN", ["none", "nan"]),
    ("taaaasty tastyyyy", ["tasty"] * 2),
    ("sh*t sh*tty shot", ["sh*t"]),
    ("I like C++, a lot", ["c++"]),
    ("tasty2 2tasty 42 007", []),
]
PHRASES = [
    ("top  notch, top\nnotch, Top-Notch", ["top notch"] * 3),
    ("on top. Notch one", []),
    ("top\n\nnotch", []),
    ("let down badly", ["let down badly"]),
    ("let down twice, down", ["let down", "down"]),
    ("home-made home‑made", ["home-made"] * 2),
    ("back home made tea", []),
    ("tasty--stale tasty—stale tasty-looking", ["tasty", "stale", "tasty", "stale", "tasty"]),
    ("can’t complain, cant complain, ca n't complain", ["can't complain"] * 3),
    ("disappoint disappointing disappointless", ["disappoint*", "disappoint*", "disappointless"]),
    ("a rip offer", ["rip off*"]),
]
FACES = [
    ("tasty:) stale:( :-D <3 \\o/", ["tasty", ":)", "stale", ":(", ":-d", "<3", "\\o/"]),
    (":))) :-) <333", [":)", ":)", "<3"]),
    ("😋😋tasty👍", ["😋", "😋", "tasty", "👍"]),
    ("👍🏿 ❤️ 🤦🏽‍♀️ 👩🏽‍🍳", ["👍", "❤", "🤦", "👩‍🍳"]),
    ("see table 8) and (note 8) for 187 items (in euros): <30", []),
]
MARKUP = [
    ("#tasty #TopNotch #let_down @tasty", ["tasty", "top notch", "let down"]),
    ("https://tasty.example/stale:) www.rude.org tasty@stale.com", [":)"]),
    ("HTTP://example.org/tasty https://example.org/a,tasty tasty", ["tasty"]),
    ("**tasty** _tasty_ `tasty` ~~stale~~ [fine](https://example.org/rude)", ["tasty"] * 3 + ["stale", "fine"]),
    ('<p class="rude">tasty</p><b>stale</b><br/>', ["tasty", "stale"]),
    ("&lt;3 &amp;lt;3 cr&egrave;me tasty&nbsp;stale", ["<3", "<3", "crème", "tasty", "stale"]),
    ("\x1b[1;31mtasty\x1b[0m", ["tasty"]),
    ("tastyhttps://example.org/stale udp://rude:80", ["tasty"]),
    ("wasnâ€™t crÃ¨me ðŸ˜‹ ð\x9f\x91\x8d", ["crème", "😋", "👍"]),
    ("price < fine and tasty > stale", ["fine", "tasty", "stale"]),
]


@pytest.mark.parametrize(("text", "terms"), SPELLINGS + PHRASES + FACES + MARKUP)
def test_a_text_matches_these_terms(matches, text, terms):
    found = [term for term, _ in matches(text)]
    assert found == terms


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Tea, cake... and (more) tea!", 5),
        ("it's well-known", 2),
        ("tea:) 😋😋", 4),
        ("3.50 or 1,000 or 12", 5),
        ("@you https://example.org", 0),
        ("?!", 0),
    ],
)
def test_tokens_are_words_emoji_and_emoticons(explainer, text, tokens):
    assert explainer([text])["tokens"].item() == tokens


def test_numbers_and_brackets_match_on_request(cafe):
    assert lexfuse.scorer(cafe, numbers=True)(["187 8) ):"])["matched"].item() == 3


def test_a_literal_entry_is_not_cut_at_its_full_stop(tmp_path):
    (path := tmp_path / "titles.tsv").write_text("word\tscore\nanon.\t-0.5\nanon\t0.5\nsoon\t0.25\n")
    scores = lexfuse.scorer(path, explain=True)(["anon. anon, soon."])
    assert [match["term"] for match in scores["matches"][0]] == ["anon.", "anon", "soon"]
