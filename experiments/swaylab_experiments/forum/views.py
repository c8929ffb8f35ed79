"""The regions of a forum page.

A reader's page changes only when they act, so nothing moves under their eyes and the exposure log
is the whole truth. A post's region is the same for most readers, and is rendered once for them.
"""

from swaylab.engine.state import Region, region
from swaylab_experiments.forum import ranking
from swaylab_experiments.forum.state import ForumState, Member, Post

POSTS_TO_MODERATE = 50


def threads_left(state: ForumState, member: Member) -> int:
    return len(state.threads) - sum(reading.revoted for reading in member.readings.values())


def takes_replies(state: ForumState, member: Member, root: int) -> bool:
    allowed = state.settings.allow_replies and member.settings.ranking != "none"
    return allowed and not state.threads[root].locked


def regions(state: ForumState, seat: int) -> dict[str, Region]:
    member = state.members[seat]
    if (root := member.thread) is None:
        return {"task": _index(state, member)}
    if member.revoting or root not in member.readings:
        text = state.posts[root].text
        return {"task": region("forum/ballot.html", post=root, text=text, again=member.revoting)}
    return _thread(state, seat, root)


def _index(state: ForumState, member: Member) -> Region:
    threads = [
        {
            "post": root,
            "text": state.posts[root].text,
            "begun": root in member.readings,
            "done": root in member.readings and member.readings[root].revoted,
        }
        for root in state.threads
    ]
    return region("forum/index.html", threads=threads, left=threads_left(state, member))


def _thread(state: ForumState, seat: int, root: int) -> dict[str, Region]:
    member = state.members[seat]
    reading, is_open = member.readings[root], takes_replies(state, member, root)
    replies = ranking.page(state, root, reading.shown)
    first_highlighted = next((post.id for post in replies if post.id in member.highlighted), None)
    regions = {
        "task": region(
            "forum/thread.html",
            post=root,
            replies=[(reply.id, reply.depth) for reply in replies],
            highlighted=member.highlighted,
            first_highlighted=first_highlighted,
            revoted=reading.revoted,
            locked=state.threads[root].locked,
        )
    }
    for post in (state.posts[root], *replies):
        regions[f"post{post.id}"] = _post(state, post, seat, is_open)
        if post.author != seat and not post.hidden:
            vote, score = member.votes.get(post.id, 0), reading.shown.get(post.id)
            regions[f"vote{post.id}"] = region(
                "forum/vote.html",
                post=post.id,
                vote=vote,
                is_final=reading.revoted,
                score=None if score is None else score + vote,
            )
    if member.settings.ranking != "none":
        new = sum(1 for _ in ranking.unshown(state, root, reading, since=reading.seen))
        regions["news"] = region("forum/news.html", count=new)
        regions["more"] = region("forum/more.html", more=any(ranking.unshown(state, root, reading)))
    return regions


def _post(state: ForumState, post: Post, seat: int, is_open: bool) -> Region:
    if post.hidden or not post.text:
        return region("forum/gone.html", hidden=post.hidden)
    can_reply = is_open and not post.held and post.depth < state.settings.max_depth
    return region(
        "forum/post.html",
        post=post.id,
        is_root=not post.parent,
        author=post.author,
        mine=post.author == seat,
        text=post.text,
        held=post.held,
        reported=seat in post.reports,
        length=state.settings.post_length if can_reply else 0,
    )


def backlog(state: ForumState) -> list[str]:
    waiting = [post for post in state.posts.values() if post.awaits_moderator]
    counts = {
        "held": sum(post.held for post in waiting),
        "reported": sum(bool(post.reports) for post in waiting),
    }
    return [
        f"{count} {kind} {'reply' if count == 1 else 'replies'}"
        for kind, count in counts.items()
        if count
    ]


def moderation(state: ForumState, page: int) -> Region:
    """Held and reported replies first, then the newest."""
    replies = sorted(
        (post for post in state.posts.values() if post.parent),
        key=lambda post: (not post.awaits_moderator, -post.id),
    )
    start = (page - 1) * POSTS_TO_MODERATE
    return region(
        "forum/moderation.html",
        threads=[(root, state.posts[root].text, t.locked) for root, t in state.threads.items()],
        replies=[
            {
                "id": post.id,
                "root": post.root,
                "author": post.author,
                "text": post.text,
                "held": post.held,
                "hidden": post.hidden,
                "reports": len(post.reports),
            }
            for post in replies[start : start + POSTS_TO_MODERATE]
        ],
        page=page,
        more=len(replies) > start + POSTS_TO_MODERATE,
    )
