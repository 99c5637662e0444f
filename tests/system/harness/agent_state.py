"""Reading an agent's state folder directly."""
import json
import sqlite3
from contextlib import closing


def in_state(state_dir, statement):
    with closing(sqlite3.connect(state_dir / "state.sqlite")) as state:
        return state.execute(statement).fetchall()


def agent_id(state_dir):
    [(found,)] = in_state(state_dir, "SELECT agent_id FROM agent")
    return found


def outbox(state_dir):
    """The events that wait, which must not be sealed."""
    return [json.loads(body) for (body,) in in_state(state_dir, "SELECT body FROM outbox")]


def layout(state_dir):
    return (in_state(state_dir, "PRAGMA user_version"),
            in_state(state_dir, "SELECT name, sql FROM sqlite_master ORDER BY name"))
