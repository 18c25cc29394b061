"""A step of the loop for texts that are scored in parts: where a sentence, a paragraph or a run of tokens ends."""

from lexfuse.scoring.jit import Array, hot_step, step
from lexfuse.scoring.keys import find, key_between
from lexfuse.scoring.pieces import APOSTROPHE, FACE, GLYPH_WORD, SENTENCE_END
from lexfuse.scoring.tables import PARAGRAPH, SENTENCE, Dividing
from lexfuse.scoring.tokens import COUNTED, Tokens
from lexfuse.text.characters import BLANK, DIGIT, LETTER, MARK, POINT, SILENT, STOP, UPPER

_DOT, _I = b".i"
_SHORT_WORD = 3  # As in "No. 5" and "Art. 12".


@step
def next_part(chars: Array, tokens: Tokens, first: int, count: int, dividing: Dividing) -> int:
    """The first token of the part after the one that starts here, or `count`. No part is without a word."""
    unit = dividing.unit
    counted = following = 0
    has_ended = is_new_paragraph = False
    for at in range(first, count):
        start, kind = tokens.start[at], tokens.kind[at]
        is_counted, is_empty_line = tokens.flags[at] & COUNTED, start == tokens.stop[at]
        if has_ended and not following and kind != SENTENCE_END:
            stands_apart = chars[start - 1] & BLANK != 0 and start > tokens.start[at - 1]
            # A face after a full stop belongs to what was just said.
            is_comment = kind == FACE and unit == SENTENCE and not is_new_paragraph
            following = at if (is_counted or stands_apart) and not is_comment else 0
        if is_counted and following:
            return following
        counted += is_counted
        if unit > 0:
            ends = is_counted != 0 and counted == unit
        else:
            ends = is_empty_line and unit in (SENTENCE, PARAGRAPH)
            if unit == SENTENCE and not ends and (kind == SENTENCE_END or chars[tokens.stop[at] - 1] & STOP):
                ends = _ends_sentence(chars, tokens, at, count, counted, dividing.openers)
        if ends and counted:
            has_ended, is_new_paragraph, following = True, is_empty_line, 0
    return count


@step
def _ends_sentence(chars: Array, tokens: Tokens, at: int, count: int, counted: int, openers: Array) -> bool:
    """Of a mark that may end one, or a listed abbreviation."""
    start, stop = tokens.start[at], tokens.stop[at]
    if at + 1 == count or not chars[start] & (STOP | LETTER):  # Other scripts' full stops have no second use.
        return tokens.kind[at] == SENTENCE_END
    after = stop
    while after < tokens.start[count - 1] and not chars[after] & LETTER and after < stop + 4:
        after += 1
    is_capital, is_number = chars[after] & UPPER != 0, chars[after] & DIGIT != 0
    is_small = chars[after] & LETTER != 0 and not (is_capital or is_number)
    if chars[stop - 1] & POINT != _DOT or (tokens.kind[at] == SENTENCE_END and stop > start + 1):
        # It goes on in '"Stop!" she said' and in "well... no", and after the one word of "Oh! my dear".
        is_quoted = chars[stop] & (BLANK | LETTER) == 0
        return not (is_small and (is_quoted or chars[stop - 1] & POINT == _DOT or (counted == 1 and after > stop)))

    word = stop - 1
    while chars[word - 1] & LETTER:
        word -= 1
    length, stands_alone = stop - 1 - word, chars[word - 1] & POINT != APOSTROPHE
    is_initial = length == 1 and stands_alone and not chars[word] & DIGIT and chars[word] & POINT != _I
    is_initial &= chars[word] & UPPER != 0 or chars[word - 1] & POINT == _DOT or after == stop or is_number
    if tokens.kind[at] <= GLYPH_WORD or is_initial:
        end = after
        while chars[end] & LETTER:
            end += 1
        is_opener = find(openers, key_between(chars, after, end)) != 0 and chars[end] & POINT != _DOT
        return is_capital and after > stop and is_opener
    if after == stop:  # As in "notes.txt" and ".5", but not in "good.The".
        return is_capital and not chars[after + 1] & UPPER and chars[after + 1] & (LETTER | MARK) != 0
    is_list_marker = counted == 1 and 0 < length < _SHORT_WORD and chars[word] & chars[stop - 2] & DIGIT != 0
    is_reference = is_number and 1 < length <= _SHORT_WORD and chars[word] & ~chars[word + 1] & UPPER != 0
    return not (is_list_marker or is_reference)


@hot_step
def part_start(chars: Array, start: int) -> int:
    """With the quotes that open it, which are no tokens."""
    at = start
    while chars[at - 1] & SILENT:
        at -= 1
    return at if chars[at - 1] & BLANK else start
