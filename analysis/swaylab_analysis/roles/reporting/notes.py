"""The report's closing sections: what the data lacked, the method, and the limits."""

from swaylab_analysis.report import Notes
from swaylab_analysis.report.wording import count, interval_method, room_notes
from swaylab_analysis.roles.analysis import RolesResult
from swaylab_analysis.roles.personality import MIN_PEOPLE


def notes(result: RolesResult) -> list[Notes]:
    """The three sections, in order."""
    left_out = room_notes(result.provenance) + [
        f"{count(row['count'], row['what'])} {row['reason']}."
        for row in result.study.left_out.to_dict("records")
    ]
    if result.trait_means.empty:
        left_out.append(f"Personality needs a traits.csv with scores for {MIN_PEOPLE} people.")
    elif not (result.trait_tests.by == "gender").any():
        left_out.append(f"Traits by gender need two genders with {MIN_PEOPLE} people each.")
    return [Notes("Left out", left_out), Notes("Method", _method(result)), Notes("Limits", _LIMITS)]


def _method(result: RolesResult) -> list[str]:
    options = result.options
    return [
        "The roles are from Zheng's study of dominators and followers (HUMANIZE 2018). People and "
        f"groups are raters in one biased matrix factorisation, with {options.factors} factors, "
        f"{count(options.epochs, 'epoch')}, a learning rate of {options.learning_rate:g} and "
        f"regularisation of {options.regularisation:g}. Measures and predictions are means over "
        f"{count(options.seeds, 'random start')}, from seed {options.seed}.",
        "Similarity is the cosine between a member's and their group's latent vectors, or their "
        "ratings with 0 for a gap. Dominators are above its third quartile and followers below its "
        "first. A conflict is an item that one side rates above 3 and the other does not, with "
        "predictions in the gaps. Followers have more than the mean number, and the rest are "
        "dominators.",
        f"The groups' ratings are split into {options.folds} folds. For each, the model and "
        "the roles are made again without it. A strategy takes the mean, a random one, the lowest "
        "or the highest of the members' predicted ratings. If all members follow, all are kept.",
        f"{interval_method('groups')} Traits are compared by Welch's test with Holm's "
        "adjustment. A person who dominates one group and follows another is in neither sample.",
    ]


_LIMITS = [
    "A role says whose ratings the group's resemble, and not who argued for them. Somebody with "
    "ordinary taste looks like a dominator without saying a word.",
    "Where people choose what to rate, the cosine of raw ratings mostly reflects which items they "
    "chose. Strangers who had another list to choose from will seem unlike.",
    "Cosines of trait scores are high for any two people, so compare members with strangers, and "
    "not traits with ratings.",
    "The intervals hold the fitted model fixed, and treat groups as independent even if they share "
    "a member.",
]
