"""The forum's one stage: what each person may do, and what follows."""

from collections.abc import Iterable, Iterator
from itertools import islice
from random import Random
from typing import Any

from swaylab.engine import chat
from swaylab.engine.commands import Refusal
from swaylab.engine.events import Event
from swaylab.engine.stages import Stage
from swaylab.engine.state import Region
from swaylab.engine.text import gettext_noop
from swaylab_experiments.forum import ranking, views
from swaylab_experiments.forum.commands import Finish, More, Open, Reply, Report, Seen, Vote
from swaylab_experiments.forum.events import (
    Highlighted,
    Moved,
    Posted,
    Read,
    Reported,
    ReportUndone,
    Shown,
    SignedOff,
    Voted,
)
from swaylab_experiments.forum.settings import MAX_POSTS
from swaylab_experiments.forum.state import ForumState, Post

NOT_HERE = gettext_noop("That post is not on your page.")


class Browsing(Stage[ForumState]):
    name = "forum"
    title = gettext_noop("The forum closes in")
    commands = (Open, Vote, More, Reply, Report, Seen, Finish)

    def seconds(self, state: ForumState, now: float) -> float:
        return state.settings.open_hours * 3600

    def is_over(self, state: ForumState) -> bool:
        return False

    def view(self, state: ForumState, seat: int) -> dict[str, Region]:
        return views.regions(state, seat)

    def decide(
        self, state: ForumState, seat: int, command: Any, now: float, rng: Random
    ) -> Iterable[Event]:
        visit = Visit(state, seat, now, rng)
        events: Iterable[Event] = getattr(visit, command.name)(command)
        return events


class Visit:
    """One person's command. Each method answers the command of its name."""

    def __init__(self, state: ForumState, seat: int, now: float, rng: Random) -> None:
        self.state, self.seat, self.now, self.rng = state, seat, now, rng
        self.member = state.members[seat]

    def open(self, command: Open) -> Iterator[Event]:
        if command.thread is not None and command.thread not in self.state.threads:
            raise Refusal(NOT_HERE)
        reading = self.member.readings.get(command.thread or 0)
        revoting = command.revote and reading is not None and not reading.revoted
        yield Moved(seat=self.seat, thread=command.thread, revoting=revoting)

    def vote(self, command: Vote) -> Iterator[Event]:
        member, post = self.member, self._visible(command.post)
        first = post.id == member.thread and post.id not in member.readings
        phase = "first" if first else "revote" if member.revoting else "free"
        if not first and member.readings[post.root].revoted:
            raise Refusal(gettext_noop("You have given your final vote in this discussion."))
        if phase != "free" and not command.vote:
            raise Refusal(gettext_noop("Vote up or down to go on."))
        if post.author == self.seat:
            raise Refusal(gettext_noop("You cannot vote on your own reply."))
        if phase == "free" and command.vote == member.votes.get(post.id, 0):
            return
        yield Voted.model_validate(
            {"seat": self.seat, "post": post.id, "vote": command.vote, "phase": phase}
        )
        if phase == "first":
            yield from self.more(More())
        elif phase == "revote":
            yield Moved(seat=self.seat, thread=None)

    def more(self, command: More) -> Iterator[Event]:
        state, member, root = self.state, self.member, self._reading_root()
        reading, published = member.readings[root], state.threads[root].published
        if member.settings.ranking == "none":
            return
        if command.which == "new":
            posts = list(ranking.unshown(state, root, reading, since=reading.seen))
        else:
            public = [state.posts[reply] for reply in published]
            public = [post for post in public if post.is_public or post.id in reading.shown]
            best = ranking.ranked(public, member.settings.ranking, reading.camp, self.rng)
            posts = ranking.threaded(root, best)
        size = state.settings.replies_per_page
        if not reading.shown or (command.which == "new" and len(posts) <= size):
            yield Moved(seat=self.seat, thread=root, seen=len(published))
        fresh = (post for post in posts if post.id not in reading.shown)
        added = list(islice(fresh, size))
        yield from self._show(root, added)
        if command.which == "new" and added:
            yield Highlighted(seat=self.seat, replies=tuple(post.id for post in added))

    def reply(self, command: Reply) -> Iterator[Event]:
        state, settings = self.state, self.state.settings
        root, parent = self._reading_root(), self._visible(command.parent)
        if not views.takes_replies(state, self.member, root) or not parent.is_public:
            raise Refusal(gettext_noop("This discussion takes no replies."))
        if parent.depth >= settings.max_depth:
            message = gettext_noop("Replies can nest only %(most)s deep.")
            raise Refusal(message, most=settings.max_depth)
        if len(state.posts) >= MAX_POSTS:
            raise Refusal(gettext_noop("The forum is full and takes no more replies."))
        text = chat.clean(command.text.replace("\r\n", "\n"), settings.post_length)
        chat.check_rate(self.member.posted_at, self.now, settings.posts_per_minute, 60)
        post = len(state.posts) + 1
        yield Posted(
            post=post, parent=parent.id, text=text, seat=self.seat, held=settings.pre_approve
        )
        yield from self._show(root, [state.posts[post]])
        yield Highlighted(seat=self.seat, replies=(post,))

    def report(self, command: Report) -> Iterator[Event]:
        has_reported = self.seat in self._visible(command.post).reports
        if command.reported and not has_reported:
            yield Reported(seat=self.seat, post=command.post)
        elif has_reported and not command.reported:
            yield ReportUndone(seat=self.seat, post=command.post)

    def seen(self, command: Seen) -> Iterator[Event]:
        """A report may arrive after its reader has moved on, so any thread's reply will do."""
        readings = self.member.readings
        for reply, reported in command.seconds.items():
            post = self.state.posts.get(reply)
            if not (post and post.root in readings and reply in readings[post.root].shown):
                continue
            if post.gone_at is None:
                readable = self.now - self.state.joined_at[self.seat]
            else:
                readable = post.gone_at - readings[post.root].timed_until[reply]
            seconds = round(min(reported, readable), 1)
            if seconds > 0:
                yield Read(seat=self.seat, reply=reply, seconds_in_view=seconds)

    def finish(self, command: Finish) -> Iterator[Event]:
        if views.threads_left(self.state, self.member):
            raise Refusal(gettext_noop("Give your final vote in every discussion first."))
        yield SignedOff(seat=self.seat)

    def _reading_root(self) -> int:
        root = self.member.thread
        if root is None or root not in self.member.readings or self.member.revoting:
            raise Refusal(gettext_noop("Open a discussion and vote on it first."))
        return root

    def _visible(self, post_id: int) -> Post:
        member = self.member
        reading = None if member.revoting else member.readings.get(member.thread or 0)
        if post_id != member.thread and not (reading and post_id in reading.shown):
            raise Refusal(NOT_HERE)
        if self.state.posts[post_id].hidden:
            raise Refusal(NOT_HERE)
        return self.state.posts[post_id]

    def _show(self, root: int, posts: list[Post]) -> Iterator[Event]:
        reading = self.member.readings[root]
        order = ranking.page(self.state, root, [*reading.shown, *(post.id for post in posts)])
        positions = {post.id: position for position, post in enumerate(order, start=1)}
        for post in posts:
            yield Shown(
                seat=self.seat,
                post=root,
                reply=post.id,
                position=positions[post.id],
                camp=reading.camp,
                score=post.score if self.member.settings.show_tallies else None,
            )
