"""A step of the loop for texts that are divided: a row of results for each part, or for each topic in each part."""

from lexfuse.scoring.jit import Array, step
from lexfuse.scoring.mentions import count_mentions, find_places
from lexfuse.scoring.pieces import Pieces
from lexfuse.scoring.sentences import next_part, part_start
from lexfuse.scoring.spelling import Spelled
from lexfuse.scoring.tables import Dividing
from lexfuse.scoring.tokens import Tokens
from lexfuse.text.characters import BLANK

# The columns of `Results.parts`. START and END are character offsets into the text as given. Those after them are
# the loop's own: the part's folded characters, and the places of its mentions.
PART_COLUMNS = ROW, PART, TOPIC, MENTIONS, START, END, FIRST_CHAR, STOP_CHAR, FIRST_PLACE, STOP_PLACE = range(10)


@step
def divide(
    spelled: Spelled,
    pieces: Pieces,
    tokens: Tokens,
    sizes: tuple[int, int, int],
    row: int,
    dividing: Dividing,
    places: Array,
    parts: Array,
    filled: int,
) -> int:
    """Add a text's rows to `parts`, as far as that has room, and return how many it would then hold.

    A part that mentions no topic gets one row, with no mentions, and so does a text with no words.
    """
    (size, piece_count, count), chars, offsets = sizes, spelled.chars, spelled.offsets
    first_topic = dividing.targets[row] if dividing.has_targets else 0
    stop_topic = first_topic + 1 if dividing.has_targets else dividing.topics
    any_topic = first_topic if dividing.has_targets else dividing.topics
    place_count = find_places(chars, size, pieces, piece_count, any_topic, dividing, places) if dividing.topics else 0
    token = part = stop_place = 0
    following = 1
    while token < count or not part:
        token, part = next_part(chars, tokens, token, count, dividing), part + 1
        first, following = following, part_start(chars, tokens.start[token]) if token < count else size
        stop, first_place = following, stop_place
        while stop > first and chars[stop - 1] & BLANK:
            stop -= 1
        while first < stop and chars[first] & BLANK:
            first += 1
        while stop_place < place_count and places[stop_place] < following:
            stop_place += 1
        is_mentioned = stop_place > first_place
        for topic in range(first_topic, stop_topic if is_mentioned else first_topic + 1):
            mentions = count_mentions(chars, size, places, first_place, stop_place, topic, dividing)
            if filled < len(parts):
                cells = row, part, topic, mentions, offsets[first], offsets[stop], first, stop, first_place, stop_place
                for column in range(len(cells)):
                    parts[filled, column] = cells[column]
            filled += mentions > 0 or not is_mentioned
    return filled
