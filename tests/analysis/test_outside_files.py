"""Files as R, Polis, Prolific and spreadsheets give them."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from swaylab.errors import UserError
from swaylab_analysis import diffusion, imbalance, roles
from swaylab_analysis.diffusion.cleaning import Oddity

INPUTS = Path(__file__).with_name("inputs")
POLIS = "2025-01-02-0900-abc123-"


def copy(name, folder):
    return shutil.copytree(INPUTS / name, folder, dirs_exist_ok=True)


@pytest.mark.parametrize(
    "rename", [str, "P{:02}".format, lambda user: "abcdefghijklm"[user]], ids=["1", "P01", "a"]
)
def test_an_unused_nomination_is_no_user(tmp_path, rename):
    for path in copy("diffusion-missing-marker", tmp_path).iterdir():
        rows = pd.read_csv(path)
        for column in {"user", "follower", "followee"} & set(rows):
            rows[column] = rows[column].map(lambda user: rename(int(user)), na_action="ignore")
        rows.to_csv(path, index=False, na_rep="NA")
    data = diffusion.load(tmp_path)
    assert len(data.network.users) == 12
    assert data.network.followers.sum() == 16
    assert data.oddities[Oddity.HALF_EDGE] == 8


def test_somebody_who_follows_others_can_be_called_na():
    follows = pd.DataFrame({"follower": ["NA", "ZA"], "followee": ["ZA", "NA"]})
    cascades = pd.DataFrame({"cascade": "law", "user": ["NA", "ZA"], "time": [1, 2]})
    assert diffusion.from_tables(follows, cascades).network.followers.sum() == 2


@pytest.mark.parametrize(
    "votes", [f"{POLIS}votes.csv", "2025-01-02-0901-abc123-votes (1).csv"], ids=["same", "later"]
)
def test_a_polis_download_is_read_under_its_own_names(tmp_path, votes):
    copy("polis-download-names", tmp_path)
    (tmp_path / f"{POLIS}votes.csv").rename(tmp_path / votes)
    (tmp_path / f"{POLIS}participant-votes.csv").write_text("participant,0,1,2\n")
    result = imbalance.analyze(imbalance.load(tmp_path))
    assert len(result.pairs) == 6


@pytest.mark.parametrize("other", ["2025-01-02-0900-xyz789-", "second/"])
def test_two_polis_conversations_are_not_mixed(tmp_path, other):
    (copy("polis-download-names", tmp_path) / "second").mkdir()
    for name in ("comments.csv", "votes.csv"):
        shutil.copy(tmp_path / f"{POLIS}{name}", tmp_path / f"{other}{name}")
    with pytest.raises(UserError, match="two conversations"):
        imbalance.load(tmp_path)


def test_a_column_that_holds_no_ratings_is_not_used():
    data = roles.load(INPUTS / "roles-unused-column")
    assert len(data.members) == 12
    assert len(data.ratings) == 72
    assert data.criteria.empty


def prolific_export(folder, ids):
    header = "Submission id,Participant id,Status,Time taken,Total approvals,Age,Sex\n"
    rows = [f"s{n},{person},APPROVED,600,90,{20 + n},Female\n" for n, person in enumerate(ids)]
    revoked = "s98,5f3a,RETURNED,,3,CONSENT_REVOKED,CONSENT_REVOKED\n"
    (folder / "traits.csv").write_text(header + "".join(rows) + revoked)


def test_prolifics_demographics_are_traits(tmp_path):
    prolific_export(copy("roles-unused-column", tmp_path), [1, 2])
    with (tmp_path / "traits.csv").open("a") as file:
        file.write("s99,3,APPROVED,600,90,DATA_EXPIRED,CONSENT_REVOKED\n")
    data = roles.load(tmp_path)
    assert data.traits.fillna(0).to_dict("list") == {
        "participant": ["1", "2", "3"],
        "age": [20, 21, 0],
    }
    assert list(data.genders.gender) == ["Female", "Female", ""]


def test_demographics_under_other_ids_are_refused(tmp_path):
    prolific_export(copy("roles-unused-column", tmp_path), ["5e90", "5c65"])
    with pytest.raises(UserError, match=r"none of its participants is in members\.csv"):
        roles.load(tmp_path)


def test_a_row_of_totals_is_no_participant(tmp_path):
    with (copy("roles-unused-column", tmp_path) / "ratings.csv").open("a") as file:
        file.write("Mean,3.5,2.9,\n")
    with pytest.raises(UserError, match=r"ratings\.csv, line 74: 'Mean' looks like a row of total"):
        roles.load(tmp_path)
