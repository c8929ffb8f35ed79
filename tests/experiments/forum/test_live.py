import re

from tests.support.people import until


async def join(site, slug, camp):
    (person,) = await site.team(slug, 1)
    await person.do("open", thread=1)
    await person.do("vote", post=1, vote=camp)
    await until(lambda: "vote2" in person.regions)
    return person


def button(person, name):
    pattern = rf'id="{name}"\s+name="vote"\s+value="(-?\d)" aria-pressed="(\w+)"'
    value, pressed = re.search(pattern, "".join(person.regions.values())).groups()
    return int(value), pressed == "true"


async def test_page_export_and_codebook_agree_on_the_coding_of_votes(site):
    slug = site.study(game="forum")
    person = await join(site, slug, -1)
    for name, becomes in [("up-2", True), ("down-2", True), ("up-3", True), ("up-3", False)]:
        await person.do("vote", post=int(name[-1]), vote=button(person, name)[0])
        await until(lambda: button(person, name)[1] == becomes)  # noqa: B023
    tables = await site.export(slug)
    assert [(row["post"], row["vote"], row["phase"]) for row in tables["votes"]] == [
        ("1", "-1", "first"),
        ("2", "1", "free"),
        ("2", "-1", "free"),
        ("3", "1", "free"),
        ("3", "0", "free"),
    ]
    (coding,) = (r for r in tables["codebook"] if (r["table"], r["column"]) == ("votes", "vote"))
    assert coding["description"].startswith("1 is up, -1 is down, and 0 clears")


async def test_conditions_share_one_forum_until_it_is_full_and_everyone_hears_of_a_reply(site):
    slug = site.study({"seats": 16}, game="forum", factors={"ranking": ["top", "newest"]})
    people = [await join(site, slug, 1) for _ in range(17)]
    await people[0].do("reply", parent=1, text="<i>news</i>")
    await until(lambda: all("1 new reply" in person.regions["news"] for person in people[1:16]))
    await people[1].do("more", which="new")
    await until(lambda: "&lt;i&gt;news" in people[1].regions.get("post31", ""))
    staff = await site.staff()
    await staff.command(slug, 1, "moderate", post=31, action="hide")
    await until(lambda: "has hidden" in people[1].regions["post31"])
    voters = (await site.export(slug))["voters"]
    assert [row["room"] for row in voters] == ["1"] * 16 + ["2"]
    assert all(row["condition"] == f"ranking={row['ranking']}" for row in voters)
    assert sum(row["ranking"] == "top" for row in voters[:16]) == 8
