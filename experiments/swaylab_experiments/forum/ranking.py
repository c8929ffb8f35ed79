"""The order of a thread's replies. Its scores are the imbalance analysis's own."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from random import Random

from swaylab_experiments.forum import camps
from swaylab_experiments.forum.settings import Ranking
from swaylab_experiments.forum.state import ForumState, Post, Reading


def ranked(posts: Sequence[Post], ranking: Ranking, camp: int, rng: Random) -> list[Post]:
    """Best first. Ties fall at random, so that the order of a file gives no reply a head start."""
    if ranking == "none" or not posts:
        return []
    keys = _keys(posts, ranking, camp)
    lots = Random(rng.getrandbits(64))  # The server's generator is slow to draw from.
    drawn = [(-key, lots.random(), index) for index, key in enumerate(keys)]
    return [posts[index] for _, _, index in sorted(drawn)]


def _keys(posts: Sequence[Post], ranking: Ranking, camp: int) -> Sequence[float]:
    match ranking:
        case "imbalance":
            keys = camps.appeal([post.counts for post in posts], camp)
        case "raw_imbalance":
            keys = camps.imbalance_towards([post.latest_counts for post in posts], camp)
        case "shrunken_imbalance":
            counts = [post.latest_counts for post in posts]
            keys = camps.imbalance_towards(counts, camp, camps.PSEUDO_VOTES)
        case "bridging":
            keys = camps.bridging([post.counts for post in posts])
        case "top":
            return [post.score for post in posts]
        case "newest":
            return [post.id for post in posts]
        case _:
            return [0] * len(posts)
    return list(keys.tolist())


def threaded(root: int, posts: Iterable[Post]) -> list[Post]:
    """Each post under its parent, keeping siblings' order. One whose parent is absent is too."""
    children: dict[int | None, list[Post]] = defaultdict(list)
    for post in posts:
        children[post.parent].append(post)
    order, stack = [], children[root][::-1]
    while stack:
        order.append(post := stack.pop())
        stack += children.get(post.id, [])[::-1]
    return order


def page(state: ForumState, root: int, replies: Iterable[int]) -> list[Post]:
    return threaded(root, (state.posts[reply] for reply in replies))


def unshown(state: ForumState, root: int, reading: Reading, since: int = 0) -> Iterable[Post]:
    """Public replies that could go on the reader's page now, among those published `since`.

    A reply is published after its parent, so a chain of them comes whole.
    """
    reachable = {root}
    for reply in state.threads[root].published[since:]:
        if reply not in reading.shown:
            post = state.posts[reply]
            if post.is_public and (post.parent in reachable or post.parent in reading.shown):
                reachable.add(reply)
                yield post
