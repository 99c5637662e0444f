"""What texts cost, from saving a name to the provider's request."""
from harness.centre import event


def test_costly_texts_are_told_of_and_a_provider_can_drop_accents(running, hook):
    assert "Warning" not in running.cli("tenant", "set", "clinic", "--name", "St. Mary’s")
    assert "U+0161" in running.cli("tenant", "set", "clinic", "--name", "Miloš’s Clinic")
    said = running.refusal("tenant", "set", "clinic", "--language", "hi", status=2)
    assert "reminder, changed, cancelled, confirmation" in said

    running.cli("provider", "set", "hook", "--set", "drop_accents=yes", "--set", "replies=yes",
                "--set", "secret=a-signing-key")
    example = running.rows("preview", "--tenant", "clinic")[0]
    assert example["encoding"] == "GSM-7" and "Reply 1" in example["text"]
    running.publish(event("a"))
    assert hook.expect(1)[0]["text"].startswith("Milos's Clinic: ")
