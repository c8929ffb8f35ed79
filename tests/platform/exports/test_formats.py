import asyncio
import hashlib
import io
import json
import re
import zipfile

import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from swaylab.errors import UserError
from swaylab.exports import stata, workbook
from swaylab.exports.folder import write_export
from swaylab.rehearsals.playing import Rehearsal
from swaylab.studies.files import default_study, read_study
from swaylab.tables.writing import unescape
from swaylab_analysis.exports import read_export
from tests.support.people import to_discussion
from tests.support.site import read_tables

TYPED = [
    "café ñ 日本",
    "🙂👍🏽",
    'a, "b"; c',
    "two\nlines",
    "=1+1",
    "{=1+1}",
    "@SUM(A1)",
    "007",
    "12345678901234567890",
    "NA",
    "-2",
    "+1",
    "'-2",
    "@Blue ok",
]


async def test_what_people_typed_comes_back_in_every_format_and_none_of_it_is_a_formula(
    sqlite_site, tmp_path
):
    slug = sqlite_site.study({"seats": 2, "chat_rate": 100})
    team = await sqlite_site.team(slug, 2)
    await to_discussion(team)
    for text in TYPED:
        await team[0].do("say", text=text)
    staff = await sqlite_site.staff()
    for format in ("csv", "xlsx", "stata"):
        panel = await staff.run_job(f"/console/{slug}/data/?tool=export-", {"format": format})
        newest = re.search(r'href="([^"]+)">Download the data', panel)[1]
        zipfile.ZipFile(io.BytesIO((await staff.http.get(newest)).content)).extractall(
            tmp_path / format
        )

    in_csv = [row["text"] for row in read_tables(tmp_path / "csv")["messages"]]
    assert [unescape(text) for text in in_csv] == TYPED
    assert not any(text.startswith(("=", "@")) for text in in_csv)
    assert {"-2", "+1"} <= set(in_csv)
    exact = read_export(tmp_path / "csv")
    assert list(exact["messages"].text) == TYPED
    assert [str(kind) for kind in exact["answers"][["seat", "correct", "status"]].dtypes] == [
        "Int64",
        "boolean",
        "category",
    ]
    book = tmp_path / "xlsx" / "tables.xlsx"
    header, *rows = (
        CalamineWorkbook.from_path(book)
        .get_sheet_by_name("messages", load_merged_cells=False)
        .to_python()
    )
    assert [row[header.index("text")] for row in rows] == TYPED
    with zipfile.ZipFile(book) as parts:
        assert not any(
            b"<f" in parts.read(name) for name in parts.namelist() if "worksheets" in name
        )
    assert list(pd.read_stata(tmp_path / "stata" / "messages.dta").text) == TYPED
    with pd.read_stata(tmp_path / "stata" / "answers.dta", iterator=True) as reader:
        assert reader.variable_labels()["seat"] == "Who answered."
        assert list(reader.value_labels()["status"].values()) == ["answered", "timed_out"]


async def test_the_api_gives_pandas_the_current_tables_for_a_token_and_nobody_else(site):
    slug, other = site.study({"seats": 2}), site.study()
    team = await site.team(slug, 2)
    await to_discussion(team)
    analyst = await site.colleague(slug, "analyst")
    page = (await analyst.post(f"/console/{slug}/data/", {"token": "new"})).text
    header = {"Authorization": "Bearer " + re.search(r"again:\n([\w-]+)", page)[1]}
    for said in (["=one"], ["=one", "@two"]):
        await team[0].do("say", text=said[-1])
        url = f"{site.url}/api/{slug}/messages.csv"
        assert (
            list((await asyncio.to_thread(pd.read_csv, url, storage_options=header)).text) == said
        )

    async def status(path, method="GET"):
        return (
            await site.visitor().http.request(method, f"/api/{path}", headers=header)
        ).status_code

    assert await status(f"{slug}/absent.csv") == 404
    assert await status(f"{other}/messages.csv") == 401
    assert await status(f"{slug}/messages.csv", "POST") in (403, 405)
    owner = await site.staff()
    people = (await owner.http.get(f"/console/{slug}/people/")).text
    assert "Read messages.csv with token" in people
    member = re.findall(r'name="member" value="(\d+)"', people)[0]
    await owner.post(f"/console/{slug}/people/", {"member": member, "role": ""})
    assert await status(f"{slug}/messages.csv") == 401


def rehearse(game, out, format="csv", seed=0):
    return write_export(out, Rehearsal(*default_study(game), 12, seed).data(), format)


@pytest.mark.parametrize(
    ("game", "required"),
    [
        (
            "cyberdefense",
            {"choices": "participant condition step choice optimal influence_choice signals"},
        ),
        ("forum", {"votes": "voter post vote time", "posts": "post parent text"}),
        (
            "groupchoice",
            {
                "ratings": "participant item rating",
                "group_ratings": "group item rating",
                "members": "group participant",
                "traits": "participant extraversion openness",
            },
        ),
        ("publicgoods", {"contributions": "participant round cents payoff"}),
    ],
)
def test_a_rehearsal_writes_its_games_tables_with_a_true_codebook_and_manifest(
    game, required, tmp_path
):
    rehearse(game, tmp_path)
    tables, manifest = read_tables(tmp_path), json.loads((tmp_path / "manifest.json").read_text())
    for table, columns in required.items():
        assert set(columns.split()) <= tables[table][0].keys()
    for table, facts in manifest["tables"].items():
        header = (tmp_path / f"{table}.csv").read_text(encoding="utf-8").splitlines()[0].split(",")
        assert header == [row["column"] for row in tables["codebook"] if row["table"] == table]
        assert facts["rows"] == len(tables[table])
    for name, facts in manifest["files"].items():
        assert facts["sha256"] == hashlib.sha256((tmp_path / name).read_bytes()).hexdigest()
    design, material = read_study(tmp_path / "design-1.toml")
    assert design.digest(material) == manifest["versions"][0]["sha256"]


def test_a_table_longer_than_a_sheet_or_a_part_goes_on_in_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 101)
    monkeypatch.setattr(stata, "PART_ROWS", 100)
    assert rehearse("cyberdefense", tmp_path / "x", "xlsx")["choices"] == 216
    book = CalamineWorkbook.from_path(tmp_path / "x" / "tables.xlsx")
    names = ("choices", "choices-2", "choices-3")
    assert [book.get_sheet_by_name(name, load_merged_cells=False).height - 1 for name in names] == [
        100,
        100,
        16,
    ]
    rehearse("cyberdefense", tmp_path / "s", "stata")
    assert [len(pd.read_stata(tmp_path / "s" / f"{name}.dta")) for name in names] == [100, 100, 16]


def test_much_text_makes_statas_parts_shorter(tmp_path, monkeypatch):
    monkeypatch.setattr(stata, "PART_CHARACTERS", 2000)
    count = rehearse("trivia", tmp_path, "stata")["messages"]
    parts = [pd.read_stata(path)["text"] for path in tmp_path.glob("messages*.dta")]
    assert len(parts) > 1
    assert sum(map(len, parts)) == count
    assert all(part[:-1].str.len().sum() <= 2000 for part in parts)


def test_an_export_replaces_only_its_own_studys_files(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    rehearse("publicgoods", tmp_path)
    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(UserError, match="not this study's"):
        rehearse("forum", tmp_path)
    rehearse("publicgoods", tmp_path)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before
    rehearse("publicgoods", tmp_path, "xlsx")
    assert {path.name for path in tmp_path.glob("*.csv")} == {"codebook.csv"}
    assert (tmp_path / "notes.txt").exists()
