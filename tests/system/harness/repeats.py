"""Whether the stand-in providers, taken together, accepted anything twice."""
from typing import NamedTuple, Optional

# Every stand-in of the present test adds itself. Its `accepted()` gives a list of Text.
STAND_INS = []


class Text(NamedTuple):
    """What may have reached somebody. A field is None where the provider is not told it."""
    to: str
    words: Optional[str]
    id: Optional[str] = None
    visit: Optional[tuple] = None


def repeats_among(texts):
    """Those that have an earlier one's id, or its words about its visit to its address."""
    seen, repeats = set(), []
    for text in texts:
        keys = {text.id, text.words and (text.to, text.words, text.visit)} - {None}
        if keys & seen:
            repeats.append(text)
        seen |= keys
    return repeats


def expect_no_repeats(stand_ins, allowed=0):
    repeats = repeats_among(text for each in stand_ins for text in each.accepted())
    assert len(repeats) <= allowed, (
        f"{len(repeats)} texts were accepted again, and the test allows {allowed}. If that is "
        f"meant, mark it with `repeats`. The first is {repeats[0]}")
