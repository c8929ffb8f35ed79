"""The forum's settings and seed posts."""

from typing import Literal

from pydantic import Field, field_validator

from swaylab.engine.settings import Probability, Record, Settings
from swaylab.tables.table import plain_id

Ranking = Literal[
    "imbalance",
    "raw_imbalance",
    "shrunken_imbalance",
    "bridging",
    "top",
    "newest",
    "random",
    "none",
]
MAX_THREADS = 50
MAX_POSTS = 10_000


class Seed(Record):
    post: str = Field(min_length=1, max_length=50, coerce_numbers_to_str=True)
    parent: str = Field(default="", max_length=50, coerce_numbers_to_str=True)
    text: str = Field(min_length=1, max_length=5000)

    @field_validator("post", "parent")
    @classmethod
    def as_typed(cls, text: str) -> str:
        return plain_id(text)


class ForumSettings(Settings):
    seats: int = Field(default=2000, ge=1, le=5000)
    """The most people in one forum. Another opens when it is full."""
    open_hours: float = Field(default=48, ge=0.001, le=24 * 60)
    """How long a forum stays open after its first visitor. Another opens for later ones."""
    ranking: Ranking = "imbalance"
    """The order of replies. `raw_imbalance` is the source paper's, and `none` shows no replies."""
    show_tallies: bool = False
    """Show each reply's score, as it stood when the reply first appeared on the reader's page."""
    replies_per_page: int = Field(default=10, ge=1, le=50)
    """Replies shown at first, and with each "Show more"."""
    allow_replies: bool = True
    """Let participants write replies."""
    pre_approve: bool = False
    """Show a participant's reply to others only after an experimenter has approved it."""
    max_depth: int = Field(default=5, ge=1, le=10)
    """How deeply replies can nest."""
    post_length: int = Field(default=1000, ge=1, le=2000)
    """Most characters in a reply."""
    posts_per_minute: int = Field(default=3, ge=1, le=1000)
    """Most replies that one person may write in a minute."""
    simulated_persuasion: Probability = 0
    """The chance that a thread's first seeded reply turns a simulated upvoter who reads it."""
