"""Starting a centre on an earlier release, and bringing it to this one."""
from itertools import groupby
from operator import itemgetter

from .basics import SANITIZED
from .gateway import Gateway
from .release import release


def set_up_on_release(number, centre, hook):
    """With a public address, and the provider `hook`, which can call back. Nothing runs yet."""
    centre.build = release(number)
    centre.go_public()
    centre.cli("init")
    centre.add_provider("hook", "webhook", url=hook.url, secret=Gateway.SECRET, replies="yes")
    return centre


def with_ties_settled(rows):
    """Release 0.1.0 lists appointments that start together in no particular order."""
    if not all("lastEvent" in row for row in rows):
        return rows
    return [row for _, together in groupby(rows, itemgetter("startDateTime"))
            for row in sorted(together, key=itemgetter("appointmentUuid"))]


def without_new_fields(new, old):
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: without_new_fields(new.get(key), old[key]) for key in old}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(without_new_fields, new, old))
    return new


def upgrade(centre, *listings):
    """As the guide says, with the roles stopped. Each listing is a command, such as "token list".
    Its rows may gain fields, but none may change."""
    def read():
        return {words: with_ties_settled(centre.rows(*words.split()))
                for words in ("audit", *listings)}

    before = read()
    centre.build = SANITIZED
    centre.cli("init")
    after = read()
    assert after["audit"].pop(0)["action"] == "init"
    for words, rows in before.items():
        assert rows, f"nothing was left in `{words}`"
        assert len(after[words]) == len(rows), words
        assert without_new_fields(after[words], rows) == rows, words
