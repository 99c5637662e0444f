"""Judges, with none of the centre's own records, whether a patient has been left misinformed."""
from typing import NamedTuple, Optional


class News(NamedTuple):
    """What is so of a visit for one patient, or what they were told: come, off or closed."""
    word: str
    start: Optional[object] = None


OFF = News("off")


def beliefs(told):
    """`told` is (News, surely heard), oldest first. Gives all that the patient may now believe."""
    held = set()
    for news, surely in told:
        held = {news} if surely else held | {news}
    return held


def is_misled(held, truth):
    """They would set out for nothing, or stay at home when they are due."""
    return any(news != truth and "come" in (news.word, truth.word) for news in held)
