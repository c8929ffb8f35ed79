"""Forums in which no reply changes a mind, though much else differs between people and arms."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

from swaylab_analysis.imbalance import Dataset, analyze
from swaylab_analysis.imbalance.reporting.findings import findings
from tests.analysis.calibration.harness import Scenario, Study

CLAIMS = {
    "rankings differ": ["How often people changed their vote depended on the ranking of replies."],
    "a ranking beats or trails the baseline": ["Compared with …, … votes changed under …."],
    "informed votes differ": ["Informed and uninformed votes differed most clearly for …."],
    "camps differ": ["A post's two camps clearly voted differently on …."],
    "a reply may move a camp": ["The best candidate to move a post's …."],
}
OTHERS = [
    "Nobody has voted on a post again yet.",
    "The rankings can't be compared.",
    "How often people changed their vote did not clearly depend on the ranking of replies.",
    "Compared with …, no ranking clearly differed.",
    "No pair of posts could be scored.",
    "Whether a post's two camps voted differently can't be told.",
    "A post's two camps did not clearly vote differently on ….",
    "There are too few pairs to check the scores' stability.",
    "Two halves of the voters agreed on ….",
    "The shrunken score's size averaged ….",
    "Whether seeing a reply changed votes on its parent can't be told.",
    "Informed and uninformed votes did not clearly differ.",
]

RANKINGS = np.array(["none", "top", "imbalance"])
SUPPORT = np.array([0.85, 0.6, 0.35])
REPLIES = 6
WAVERING = np.array([0.08, 0.25])
"""Before and after an amendment, which also brings in the last ranking."""


def make_forums(people, rooms, rng, *, amended=False, polarised=True, persuasion=0.0):
    """Three threads of six replies, the last of which answers the one before it.

    A fifth of first votes have no re-vote. The last ranking shows each camp other replies. Unless
    the camps are `polarised`, they vote alike on replies, but that ranking makes people upvote
    everything more. `persuasion` is the chance that a thread's first reply turns an upvoter.
    """
    room = np.sort(rng.choice(rooms, people, p=rng.dirichlet(np.full(rooms, 4))))
    version = (room >= rooms / 2) * int(amended)
    arm = rng.integers(np.where(amended & (version == 0), 2, 3))
    generosity = 0.0 if polarised else 1.5 * (arm == 2)[:, None]
    wavering = rng.beta(3 * WAVERING[version], 3 * (1 - WAVERING[version]))
    is_up = rng.logistic(size=(people, 3)) < np.log(SUPPORT / (1 - SUPPORT)) + generosity
    camp = np.where(is_up, 1, -1)

    side = np.resize([-1, 1], REPLIES)
    by_camp = np.where((arm == 2)[:, None, None], -0.4 * camp[..., None] * side, 0)
    shown = (rng.random(by_camp.shape) < 0.55 + by_camp) & (arm > 0)[:, None, None]
    shown[..., -1] &= shown[..., -2]
    voted = shown & (rng.random(shown.shape) < rng.beta(1.5, 1, people)[:, None, None])
    liking = 1.2 * camp[..., None] * side if polarised else generosity[..., None]
    liked = rng.random(shown.shape) < expit(liking)

    opinion = np.where(shown[..., 0] & (rng.random(camp.shape) < persuasion), -1, camp)
    again = np.where(rng.random(camp.shape) < wavering[:, None], -opinion, opinion)
    stayed = rng.random(camp.shape) > rng.beta(0.5, 2, people)[:, None]

    def rows(chosen, time, vote=0, **columns):
        voter, thread, *reply = np.nonzero(chosen)
        post = 10 * thread + (reply[0] + 1 if reply else 0)
        ids = pd.DataFrame({"room": room[voter], "voter": voter, "post": post}).astype(str)
        return ids.assign(vote=np.broadcast_to(vote, chosen.shape)[chosen], time=time, **columns)

    votes = [
        rows(np.ones_like(stayed), 1, camp, phase="first"),
        rows(voted, 2, np.where(liked, 1, -1), phase="free"),
        rows(stayed, 3, again, phase="revote"),
    ]
    posts = [
        (str(number), str(root + place), "" if parent is None else str(root + parent))
        for number in range(rooms)
        for root in (0, 10, 20)
        for place, parent in enumerate([None, 0, 0, 0, 0, 0, 5])
    ]
    voters = {"ranking": RANKINGS[arm], "condition": RANKINGS[arm], "version": version + 1}
    return Dataset(
        posts=pd.DataFrame(posts, columns=["room", "post", "parent"]),
        votes=pd.concat(votes, ignore_index=True),
        voters=pd.DataFrame({"voter": range(people), **voters}).astype(str),
        exposures=rows(shown, 1).rename(columns={"post": "reply"}),
    )


def simulate(people, rooms, rng, **design):
    result = analyze(make_forums(people, rooms, rng, **design))
    contrast = result.contrasts.iloc[-1]
    informed = result.informed.query("room == '0' and reply == '11'").iloc[0]
    intervals = {
        "a ranking against the baseline": (contrast.low, contrast.high, 0),
        "informed minus uninformed": (informed.difference_low, informed.difference_high, 0),
    }
    if not design.get("amended"):
        rate = result.changes.iloc[0]
        intervals["share of votes changed"] = (rate.low, rate.high, WAVERING[0])
    if design.get("polarised", True):
        pair = result.pairs.query("room == '0' and post == '15' and reply == '16'").iloc[0]
        intervals["p_u − p_d"] = (pair.difference_low, pair.difference_high, _nested_gap())
    return Study(findings(result), intervals)


def _nested_gap():
    """Replies 15 and 16 take opposite sides, and both camps are shown the two equally often."""
    camps = np.array([SUPPORT[1], 1 - SUPPORT[1]])
    likes_post, likes_reply = expit([-1.2, 1.2]), expit([1.2, -1.2])
    upvoters = np.average(likes_reply, weights=camps * likes_post)
    return upvoters - np.average(likes_reply, weights=camps * (1 - likes_post))


NO_PERSUASION = list(CLAIMS)[:3]
SCENARIOS = [
    Scenario("45 people", partial(simulate, 45, 1), NO_PERSUASION, full=400),
    Scenario("300 people", partial(simulate, 300, 1), NO_PERSUASION, quick=30, full=400),
    Scenario(
        "300 in 6 forums, amended",
        partial(simulate, 300, 6, amended=True),
        NO_PERSUASION,
        full=400,
    ),
    Scenario(
        "600 in 2 forums, amended, camps alike",
        partial(simulate, 600, 2, amended=True, polarised=False),
        list(CLAIMS),
        quick=30,
        full=400,
    ),
    Scenario(
        "600 in 30 forums, amended, camps alike",
        partial(simulate, 600, 30, amended=True, polarised=False),
        list(CLAIMS),
        full=400,
    ),
]
