import asyncio

from tests.support.people import until


async def test_no_entry_is_in_two_files_and_dropouts_get_what_they_earned(site):
    settings = {"rounds": 2, "pattern": "NM", "attacks_other": 6, "bonus_cents_per_attack": 10}
    pay = {"base_cents": 200, "partial_cents_per_minute": 1}
    slug = site.study(
        settings,
        game="cyberdefense",
        pay=pay,
        questionnaires=[],
        recruitment={"service": "prolific"},
    )
    staff, page = await site.staff(), f"/console/{slug}/pay/"

    async def play(name, steps):
        person = site.person(slug, f"?PROLIFIC_PID={name}")
        await person.reach_room()
        for step in range(1, steps + 1):
            await person.do("choose", step=step, position=1)
        return person

    async def finish(name):
        person = await play(name, 2)
        await person.do("ready", step=3)
        await until(lambda: person.status == "finished")

    async def file(number):
        return (await staff.http.get(f"{page}{number}/")).text

    await finish("Ab1")
    await play("cd2", 1)
    await staff.command(slug, 2, "remove", seat=1)
    await asyncio.gather(*(staff.post(page) for _ in range(4)))
    await finish("ef3")
    await staff.post(page)
    assert "Nothing is owed" in (await staff.post(page)).text
    bonus = [int(row["bonus_cents"]) for row in (await site.export(slug))["participants"]]
    assert await file(1) == f"Ab1,{bonus[0] / 100:.2f}\ncd2,{(bonus[1] + 1) / 100:.2f}\n"
    assert await file(3) == f"ef3,{bonus[2] / 100:.2f}\n"
    assert (await file(2), await file(4)) == ("Ab1\n", "ef3\n")
    ledger = (await staff.post(f"{page}2/", {"paid": "yes"})).text
    assert "<td>$0.00</td><td>$2.00</td><td>$2.00</td>" in ledger
    assert "an hour" in ledger


async def test_a_file_has_at_most_two_hundred_rows(sqlite_site):
    slug = sqlite_site.study(pay={"waiting_cents": 5}, dropouts={"lobby_seconds": 1})
    await sqlite_site.person(slug).consent()
    sqlite_site.multiply(slug, 200, status="'waiting'", waiting_since=1)
    waiting = (
        "SELECT count(*) FROM participants_participant "
        "WHERE waiting_since = 1 AND status = 'waiting'"
    )
    await until(lambda: sqlite_site.sql(waiting) == [(0,)])
    await sqlite_site.person(slug).reach_lobby()
    staff = await sqlite_site.staff()
    async with asyncio.timeout(20):
        while "$10.05" not in (await staff.http.get(f"/console/{slug}/pay/")).text:
            await asyncio.sleep(0.2)
    await staff.post(f"/console/{slug}/pay/")
    files = [(await staff.http.get(f"/console/{slug}/pay/{n}/")).text.splitlines() for n in (1, 2)]
    assert [len(lines) for lines in files] == [200, 1]
    assert files[0][0].startswith("participant-")
