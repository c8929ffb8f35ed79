from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swaylab.engine.commands import Refusal
from swaylab.engine.interventions import Erase, Join, Leave
from swaylab.engine.room import EVERYONE, Room
from swaylab.engine.settings import Pay
from swaylab.errors import UserError
from swaylab_experiments.forum.commands import Moderate
from swaylab_experiments.forum.game import Forum
from swaylab_experiments.forum.settings import ForumSettings
from tests.support.rooms import Table


class Board(Table):
    def __init__(self, **settings):
        super().__init__("forum", **settings)

    def enter(self, camp, **personal):
        seat = len(self.state.seats) + 1
        self.intervene(Join(seat=seat, settings=personal))
        self.act(seat, "open", thread=1)
        self.act(seat, "vote", post=1, vote=camp)
        return seat

    def page(self, seat):
        return [reply for reply, _ in self.room.view(seat).regions["task"]["replies"]]

    def shown(self, seat):
        return [row for row in self.events("Shown") if row["seat"] == seat]

    def news(self, seat):
        return self.room.view(seat).regions["news"]["count"]


def divided(**settings):
    """Reply 2 wins over many upvoters and reply 3 many downvoters. Reply 6 pleases both."""
    board = Board(**settings)
    for number in range(40):
        camp = (1, -1)[number % 2]
        seat = board.enter(camp, ranking="random")
        votes = {2: 1 if camp < 0 or number % 4 else -1, 3: 1 if camp > 0 or number % 4 > 1 else -1}
        for post, vote in (dict.fromkeys((4, 7, 9, 10), -1) | votes | {6: 1}).items():
            board.act(seat, "vote", post=post, vote=vote)
    return board


def test_opposite_camps_get_different_orders_and_the_log_says_what_each_saw():
    board = divided()
    up, down = board.enter(1), board.enter(-1)
    assert (board.page(up)[0], board.page(down)[0]) == (2, 3)
    for seat, camp in ((up, 1), (down, -1)):
        logged = [(row["position"], row["reply"], row["camp"]) for row in board.shown(seat)]
        assert logged == [(n, reply, camp) for n, reply in enumerate(board.page(seat), start=1)]


@pytest.mark.parametrize(
    ("ranking", "first"), [("bridging", [6]), ("top", [6]), ("newest", [10]), ("none", [])]
)
def test_the_other_rankings(ranking, first):
    board = divided()
    assert board.page(board.enter(1, ranking=ranking))[:1] == first


def test_no_reply_is_seen_before_the_first_vote_and_no_tally_by_default():
    board = divided()
    board.intervene(Join(seat=50))
    board.act(50, "open", thread=1)
    assert "dialysis" not in str(board.room.view(50).regions)
    for do, fields in [
        ("more", {}),
        ("vote", {"post": 2, "vote": 1}),
        ("vote", {"post": 1, "vote": 0}),
    ]:
        with pytest.raises(Refusal):
            board.act(50, do, **fields)
    board.act(50, "vote", post=1, vote=1)
    assert board.room.view(50).regions["vote6"]["score"] is None
    assert board.room.view(board.enter(1, show_tallies=True)).regions["vote6"]["score"] == 40


def test_a_vote_changes_only_the_voters_page():
    board = divided()
    before, board.room.changed = board.room.view(2).regions, set()
    board.act(1, "vote", post=6, vote=-1)
    assert board.room.changed == {1}
    assert board.room.view(2).regions == before


def test_more_replies_never_reorder_those_on_the_page():
    board = Board(replies_per_page=4)
    seat = board.enter(1)
    pages = [board.page(seat)]
    while board.room.view(seat).regions["more"]["more"]:
        board.act(seat, "more")
        pages.append(board.page(seat))
    assert [len(page) for page in pages] == [4, 8, 9]
    assert all([reply for reply in pages[-1] if reply in page] == page for page in pages)


def test_a_new_reply_is_announced_and_appears_under_its_parent_only_when_asked_for():
    board = Board()
    writer, reader = board.enter(1), board.enter(-1)
    page, board.room.changed = board.page(reader), set()
    board.act(writer, "reply", parent=3, text="Why?")
    assert EVERYONE in board.room.changed
    assert (board.news(writer), board.news(reader), board.page(reader)) == (0, 1, page)
    board.act(reader, "more", which="new")
    assert board.page(reader)[page.index(3) + 1] == 31
    assert board.news(reader) == 0


def test_a_chain_of_new_replies_is_counted_shown_and_marked_whole():
    board = Board()
    writer, reader = board.enter(1), board.enter(-1)
    for parent in (3, 31, 32):
        board.act(writer, "reply", parent=parent, text="And?")
    assert board.room.view(writer).regions["task"]["highlighted"] == (33,)
    assert board.news(reader) == 3
    board.act(reader, "more", which="new")
    task = board.room.view(reader).regions["task"]
    assert (task["highlighted"], task["first_highlighted"]) == ((31, 32, 33), 31)
    assert board.news(reader) == 0


def test_a_report_can_be_undone_and_a_repeat_of_either_changes_nothing():
    board = Board()
    seat = board.enter(1)
    for reported, alerts in [(True, ["1 reported reply"]), (False, [])]:
        board.act(seat, "report", post=2, reported=reported)
        board.act(seat, "report", post=2, reported=reported)
        assert board.room.game.staff_alerts(board.state) == alerts
    assert board.events("Reported") == board.events("ReportUndone") == [{"seat": seat, "post": 2}]


@pytest.mark.parametrize("post", [1, 2])
def test_no_vote_follows_the_final_one(post):
    board = Board()
    seat = board.enter(1)
    board.act(seat, "open", thread=1, revote=True)
    board.act(seat, "vote", post=1, vote=1)
    board.act(seat, "open", thread=1, revote=True)
    with pytest.raises(Refusal, match="given your final vote"):
        board.act(seat, "vote", post=post, vote=-1)


def test_a_hidden_reply_is_read_only_for_as_long_as_its_text_was_there():
    board = Board()
    seat = board.enter(1)
    board.now += 4
    board.intervene(Moderate(post=2, action="hide"))
    for _ in range(2):
        board.now += 15
        board.act(seat, "seen", seconds={2: 15, 3: 15})
    readings = [(row["reply"], row["seconds_in_view"]) for row in board.events("Read")]
    assert readings == [(2, 4), (3, 15), (3, 15)]


def test_depth_length_and_rate_are_limited():
    board = Board(max_depth=2, post_length=5, posts_per_minute=1)
    seat = board.enter(1)
    for parent, text, words in [
        (5, "ok", "only 2 deep"),
        (2, "123456", "at most 5"),
        (12, "ok", "not on"),
    ]:
        with pytest.raises(Refusal, match=words):
            board.act(seat, "reply", parent=parent, text=text)
    board.act(seat, "reply", parent=2, text="one")
    with pytest.raises(Refusal, match="too quickly"):
        board.act(seat, "reply", parent=2, text="two")
    with pytest.raises(Refusal, match="your own"):
        board.act(seat, "vote", post=31, vote=1)


def test_moderators_approve_hide_and_lock():
    board = Board(pre_approve=True)
    writer, reader = board.enter(1), board.enter(-1)
    board.act(writer, "reply", parent=1, text="held back")
    assert (31 in board.page(writer), board.news(reader)) == (True, 0)
    assert 31 not in board.page(board.enter(1))
    board.intervene(Moderate(post=31, action="show"))
    board.act(reader, "more", which="new")
    board.act(reader, "report", post=31)
    assert board.room.game.staff_view(board.state, 1)["replies"][0]["reports"] == 1
    board.intervene(Moderate(post=31, action="hide"))
    assert "held back" not in str(board.room.view(reader).regions)
    assert 31 not in board.page(board.enter(1))
    board.intervene(Moderate(post=1, action="lock"))
    with pytest.raises(Refusal, match="takes no replies"):
        board.act(reader, "reply", parent=1, text="late")


def test_finishing_needs_every_revote_and_whoever_has_not_finished_at_the_close_has_dropped():
    board = Board()
    seat, other = board.enter(1), board.enter(1)
    for root in (1, 11, 21):
        with pytest.raises(Refusal, match="final vote"):
            board.act(seat, "finish")
        if root > 1:
            board.act(seat, "open", thread=root)
            board.act(seat, "vote", post=root, vote=1)
        board.act(seat, "open", thread=root, revote=True)
        board.act(seat, "vote", post=root, vote=-1)
    board.act(seat, "finish")
    board.expire()
    assert [(row["seat"], row["outcome"]) for row in board.events("SeatLeft")] == [
        (seat, "finished"),
        (other, "dropped"),
    ]


@pytest.mark.parametrize("way_out", ["dropped", "withdrew", "the forum closes"])
def test_whoever_gave_every_final_vote_has_finished_without_pressing_finish(way_out):
    board = Board()
    board.state.pay = Pay(base_cents=150)
    seat = board.enter(1)
    for root in (1, 11, 21):
        board.act(seat, "open", thread=root)
        board.act(seat, "vote", post=root, vote=1)
        board.act(seat, "open", thread=root, revote=True)
        board.act(seat, "vote", post=root, vote=-1)
    if way_out == "the forum closes":
        board.expire()
    else:
        board.intervene(Leave(seat=seat, outcome=way_out, remedy="short_handed"))
    (left,) = board.events("SeatLeft")
    assert (left["outcome"], left["base_cents"]) == ("finished", 150)


posts = st.integers(1, 10) | st.integers(31, 33)
commands = st.one_of(
    st.tuples(st.just("vote"), st.fixed_dictionaries({"post": posts, "vote": st.integers(-1, 1)})),
    st.tuples(st.just("reply"), st.fixed_dictionaries({"parent": posts, "text": st.just("x")})),
    st.tuples(
        st.just("more"), st.fixed_dictionaries({"which": st.sampled_from(["new", "ranked"])})
    ),
    st.tuples(
        st.just("open"), st.fixed_dictionaries({"thread": st.just(1), "revote": st.booleans()})
    ),
    st.tuples(
        st.just("moderate"),
        st.fixed_dictionaries({"post": posts, "action": st.sampled_from(["hide", "show"])}),
    ),
)


@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(1, 3), commands), min_size=20, max_size=80), st.booleans())
def test_counts_and_exposures_agree_with_the_log_whatever_people_do(script, pre_approve):
    board = Board(replies_per_page=5, pre_approve=pre_approve)
    camps = {board.enter(camp): camp for camp in (1, -1, 1)}
    for seat, (do, fields) in script:
        with suppress(Refusal):
            board.intervene(Moderate(**fields)) if do == "moderate" else board.act(
                seat, do, **fields
            )
    latest = {(row["seat"], row["post"]): row["vote"] for row in board.events("Voted")}
    counted = Counter((post, camps[seat], vote) for (seat, post), vote in latest.items())
    for post in (post for post in board.state.posts.values() if post.parent):
        assert post.counts == [counted[post.id, camp, vote] for camp in (1, -1) for vote in (1, -1)]
    for seat in camps:
        board.act(seat, "open", thread=1)
        assert sorted(board.page(seat)) == sorted(row["reply"] for row in board.shown(seat))
    board.intervene(Erase(seat=1))
    assert Room.replayed(board.room.game, board.log).state == board.state


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([("a", ""), ("a", "")], "Two seed posts"),
        ([("b", "a"), ("a", "")], "not above it"),
        ([], "1 to 50"),
    ],
)
def test_seed_posts_that_form_no_tree_are_explained(rows, words):
    seeds = [{"post": post, "parent": parent, "text": "x"} for post, parent in rows]
    with pytest.raises(UserError, match=words):
        Forum().select(ForumSettings(), {"posts": seeds})
