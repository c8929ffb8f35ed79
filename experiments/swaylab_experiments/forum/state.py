"""A forum's state, and how each event changes it."""

from dataclasses import dataclass, field

from swaylab.engine.events import Event, SeatErased, SeatTaken
from swaylab.engine.state import State
from swaylab_experiments.forum.camps import CELLS
from swaylab_experiments.forum.events import (
    Highlighted,
    Moderated,
    Moved,
    Posted,
    Read,
    Reported,
    ReportUndone,
    Shown,
    SignedOff,
    Voted,
)
from swaylab_experiments.forum.settings import ForumSettings


@dataclass
class Post:
    id: int
    parent: int | None
    root: int
    depth: int
    author: int | None
    text: str
    held: bool
    hidden: bool = False
    gone_at: float | None = None
    """Since when a placeholder has stood for its text."""
    score: int = 0
    counts: list[int] = field(default_factory=lambda: [0, 0, 0, 0])
    """People by camp and by their latest vote on this post, as `camps` takes them.

    A camp is the first vote on the root. By the latest, those whom a reply had persuaded would
    count for the other camp, and hide its effect.
    """
    latest_counts: list[int] = field(default_factory=lambda: [0, 0, 0, 0])
    """The same by the latest vote on the root, which is how the imbalance score is defined."""
    reports: set[int] = field(default_factory=set)

    @property
    def is_public(self) -> bool:
        return not (self.held or self.hidden)

    @property
    def awaits_moderator(self) -> bool:
        return not self.hidden and (self.held or bool(self.reports))


@dataclass
class Thread:
    published: list[int] = field(default_factory=list)
    """Its replies, in the order in which they became public."""
    locked: bool = False


@dataclass
class Reading:
    """One person's way through one thread, from their first vote on."""

    camp: int
    shown: dict[int, int | None] = field(default_factory=dict)
    """The replies on their page, in the order of their arrival, each with the score shown."""
    seen: int = 0
    timed_until: dict[int, float] = field(default_factory=dict)
    """By reply, when it arrived on their page, or when its time in view was last reported."""
    revoted: bool = False


@dataclass
class Member:
    settings: ForumSettings
    thread: int | None = None
    revoting: bool = False
    highlighted: tuple[int, ...] = ()
    readings: dict[int, Reading] = field(default_factory=dict)
    votes: dict[int, int] = field(default_factory=dict)
    posted_at: list[float] = field(default_factory=list)
    signed_off: bool = False


@dataclass
class ForumState(State):
    settings: ForumSettings
    posts: dict[int, Post] = field(default_factory=dict)
    threads: dict[int, Thread] = field(default_factory=dict)
    members: dict[int, Member] = field(default_factory=dict)


def evolve(state: ForumState, event: Event) -> None:
    if type(event) is Shown:
        reading = state.members[event.seat].readings[event.post]
        reading.shown[event.reply] = event.score
        reading.timed_until[event.reply] = state.time
    elif type(event) is Read:
        reading = state.members[event.seat].readings[state.posts[event.reply].root]
        reading.timed_until[event.reply] = state.time
    elif type(event) is Voted:
        _vote(state, state.members[event.seat], event)
    elif type(event) is Moved:
        member = state.members[event.seat]
        member.thread = event.thread
        member.revoting = event.revoting
        member.highlighted = ()
        if event.seen and event.thread:
            member.readings[event.thread].seen = event.seen
    elif type(event) is Highlighted:
        state.members[event.seat].highlighted = event.replies
    elif type(event) is Posted:
        _post(state, event)
    elif type(event) is SeatTaken:
        state.members[event.seat] = Member(state.settings.model_copy(update=event.settings))
    elif type(event) is Reported:
        state.posts[event.post].reports.add(event.seat)
    elif type(event) is ReportUndone:
        state.posts[event.post].reports.discard(event.seat)
    elif type(event) is Moderated:
        _moderate(state, state.posts[event.post], event)
    elif type(event) is SignedOff:
        state.members[event.seat].signed_off = True
    elif type(event) is SeatErased:
        for post in state.posts.values():
            if post.author == event.seat:
                post.text = ""
                post.gone_at = post.gone_at or state.time


def _post(state: ForumState, event: Posted) -> None:
    parent = state.posts[event.parent] if event.parent else None
    root, depth = (parent.root, parent.depth + 1) if parent else (event.post, 0)
    post = Post(event.post, event.parent, root, depth, event.seat, event.text, event.held)
    state.posts[post.id] = post
    if not parent:
        state.threads[root] = Thread()
    elif not post.held:
        state.threads[root].published.append(post.id)
    if event.seat:
        state.members[event.seat].posted_at.append(state.time)


def _vote(state: ForumState, member: Member, event: Voted) -> None:
    post = state.posts[event.post]
    if event.phase == "first":
        member.readings[post.id] = Reading(camp=event.vote)
    elif event.phase == "revote":
        member.readings[post.id].revoted = True
    if post.parent:
        replies = [post]
    else:
        replies = [state.posts[reply] for reply in member.readings[post.id].shown]
    _count(member, replies, -1)
    post.score += event.vote - member.votes.get(post.id, 0)
    member.votes[post.id] = event.vote
    _count(member, replies, 1)


def _count(member: Member, replies: list[Post], change: int) -> None:
    """Add the member's votes to the replies' counts, or with -1 take them out."""
    for reply in replies:
        vote = member.votes.get(reply.id)
        if not vote:
            continue
        reply.counts[CELLS[member.readings[reply.root].camp, vote]] += change
        latest_camp = member.votes[reply.root]
        if latest_camp:
            reply.latest_counts[CELLS[latest_camp, vote]] += change


def _moderate(state: ForumState, post: Post, event: Moderated) -> None:
    thread = state.threads[post.root]
    if event.action in ("lock", "unlock"):
        thread.locked = event.action == "lock"
        return
    post.hidden = event.action == "hide"
    post.reports = set()
    if post.hidden:
        post.gone_at = post.gone_at or state.time
    elif post.text:
        post.gone_at = None
    if post.held and not post.hidden:
        post.held = False
        thread.published.append(post.id)
