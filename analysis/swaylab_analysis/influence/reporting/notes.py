"""The report's closing sections: what was left out, the method and the limits."""

from collections.abc import Iterator

from swaylab_analysis.influence.dynamics import PUBLISHED_TAU
from swaylab_analysis.influence.forecasting.comparison import FOCAL_MODEL
from swaylab_analysis.influence.forecasting.losses import KL_SMOOTHING
from swaylab_analysis.influence.omissions import Omission
from swaylab_analysis.influence.result import InfluenceResult
from swaylab_analysis.ordering import in_natural_order
from swaylab_analysis.report import Notes
from swaylab_analysis.report.wording import count, listing, noun
from swaylab_analysis.resampling import MIN_ROOMS, RESAMPLES


def notes(result: InfluenceResult) -> list[Notes]:
    """The three sections, in order."""
    return [
        Notes("Left out", [*_omissions(result), *_gaps(result)] or ["Nothing was left out."]),
        Notes("Method", _method(result.options.seed)),
        Notes("Limits", _LIMITS),
    ]


def _omissions(result: InfluenceResult) -> Iterator[str]:
    for omission in Omission:
        rows = omission.among(result.left_out)
        if len(rows):
            rooms = in_natural_order(rows.room)
            where = f"{noun(len(rooms), 'room')} {listing(rooms)}"
            yield f"{count(len(rows), omission.what)} {omission.reason} ({where})."


def _gaps(result: InfluenceResult) -> Iterator[str]:
    teams, members = result.team_summary, result.member_measures
    if incomplete := int((teams.rounds - teams.complete_rounds).sum()):
        yield (
            f"Of the teams' {count(int(teams.rounds.sum()), 'round')}, {incomplete:,} lacked a "
            "usable report from somebody. No forecast is scored on such a round or starts from it, "
            "and missing reports are never filled in."
        )
    if silent := len(members[members.expertise.isna()].drop_duplicates(["room", "seat"])):
        yield (
            f"{count(silent, 'member')} had answered nothing by the end of some round. Their "
            "expertise is blank there, and the models treat it as 0."
        )
    blank = members[members.global_persuasiveness.isna()].drop_duplicates(["room", "round"])
    if split := len(blank) - incomplete:
        yield (
            f"Global persuasiveness is blank for {count(split, 'complete round')} in which a "
            "team had split into groups that gave each other no chips."
        )
    if running := len(result.provenance.running_rooms):
        yield f"{count(running, 'room')} had not finished, so these results will still change."
    if len(members) and members.messages.isna().all():
        yield "There is no messages.csv, so messages are not counted. No model here needs them."


def _method(seed: int) -> list[str]:
    return [
        "After each round, every member divides chips among the whole team, self included. Each "
        "such report is divided by its sum, and a team's reports form its influence matrix. Models "
        "and equation numbers follow Askarisichani et al.'s study of influence in trivia teams.",
        "Expertise is correct private answers divided by answers given so far. Confidence is the "
        "share kept for oneself (Eq. 12). Local persuasiveness is the mean share from teammates "
        "(Eq. 13); global persuasiveness also counts who those teammates are (Eq. 19). Eq. 14 is a "
        "report's squared distance from an even split.",
        "A model sees the answers up to the end of the round that it forecasts, since the survey "
        "comes after them, and only earlier matrices. One round ahead, it starts from the previous "
        "round's reports. From the first reports onwards, it gets the team's first complete matrix "
        "and then only its own forecasts, so first, average and constant coincide.",
        f"In each round the cognitive models replace a share τ = {PUBLISHED_TAU} of the matrix. "
        "That value is the paper's and was not fitted here.",
        "MSE is the mean over all of a matrix's entries. KL is in nats, averaged over rows, after "
        f"adding {KL_SMOOTHING} to both matrices and rescaling. Every forecast counts equally.",
        f"Intervals are the middle 95% of {RESAMPLES:,} resamples of whole teams (seed {seed}), "
        f"and need at least {MIN_ROOMS} teams. The findings compare {FOCAL_MODEL} with the "
        "baselines because it is the paper's full model, whichever model does best here.",
    ]


_LIMITS = [
    "Influence here is what members report. It is not a measure of whose answers changed whose.",
    "Accuracy and confidence were observed, not assigned, so these patterns do not show causes.",
    "Intervals from resampling run too narrow when there are few teams, and are not adjusted for "
    "the number of comparisons.",
    "The cognitive models pull every report towards a moderate split. That alone lowers the error "
    "on noisy reports, so a good forecast does not prove their account of how people think.",
    "Teams of all sizes and conditions are pooled. Shares and their errors tend to be smaller in "
    "larger teams, so compare studies only at the same size.",
    "Only complete rounds are scored. Teams in which people skip reports or leave count for less, "
    "and may differ from the rest.",
]
