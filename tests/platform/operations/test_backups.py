import asyncio
import itertools
import shutil
import zipfile

from tests.support.people import to_discussion, until
from tests.support.site import Site

MARKER = "zebra-marker"


def refusal(site, *arguments):
    result = site.attempt(*arguments)
    assert result.returncode
    (line,) = result.stderr.splitlines()
    return line


async def test_a_backup_taken_during_play_plays_on_without_whoever_withdrew(own_site, new_site):
    server, backup = own_site.serve(), own_site.folder / "backup.zip"
    slug = own_site.study({"seats": 3, "chat_rate": 1000, "question_seconds": 600})
    leaver, talker, _ = team = await own_site.team(slug, 3)
    await to_discussion(team)
    await leaver.do("say", text=MARKER)
    await talker.do("say", text="0")
    saving = asyncio.create_task(asyncio.to_thread(own_site.run, "backup", backup))
    for number in itertools.takewhile(lambda _: not saving.done(), itertools.count(1)):
        await talker.do("say", text=str(number))
        await asyncio.sleep(0.06)
    await saving
    assert backup.stat().st_mode & 0o077 == 0
    await leaver.withdraw()
    server.kill()

    with new_site() as fresh:
        (register := fresh.folder / "data" / "withdrawals").mkdir(parents=True)
        assert "withdrawals folder" in refusal(fresh, "restore", backup)
        shutil.copytree(own_site.folder / "data" / "withdrawals", register, dirs_exist_ok=True)
        assert "applied again: 1." in fresh.run("restore", backup)
        assert MARKER not in str(fresh.sql("SELECT events FROM rooms_logentry"))
        fresh.serve(port=server.port)
        assert "You have withdrawn" in await leaver.page()
        await talker.connect()
        await talker.do("say", step=3, text="restored")
        await until(lambda: "restored" in talker.messages)
        erased, *kept, _ = talker.messages
        assert (erased, kept) == ("…", [str(n) for n in range(max(1, len(kept)))])
        secrets = [(site.folder / "data" / "secret").read_text() for site in (own_site, fresh)]
        assert secrets[0] == secrets[1]
        assert not fresh.logged()


async def test_a_server_repeats_a_withdrawal_that_its_database_has_forgotten(tmp_path):
    with Site(tmp_path) as site:
        await asyncio.gather(*(asyncio.to_thread(site.serve) for _ in range(2)))  # Both migrate.
        async with site.visit():
            await (person := site.person(site.study())).consent()
            await person.withdraw()
            site.sql("UPDATE participants_participant SET status = 'instructions'")
            assert "You have withdrawn" not in await person.page()
            site.serve()
            assert "You have withdrawn" in await person.page()


def test_nothing_is_overwritten_and_a_misfit_is_named(tmp_path):
    backup, damaged = tmp_path / "backup.zip", tmp_path / "damaged.zip"
    with Site(tmp_path, SWAYLAB_SECRET_KEY="the first") as site:
        assert "is empty" in refusal(site, "backup", backup)
        site.run("signin")
        site.run("backup", backup)
        assert "secret" not in zipfile.ZipFile(backup).namelist()
        assert "exists already" in refusal(site, "backup", backup)
        assert "is not empty" in refusal(site, "restore", backup)
        damaged.write_bytes(backup.read_bytes()[:-100])
        assert "is damaged" in refusal(site, "restore", damaged)
        site.environment["SWAYLAB_SECRET_KEY"] = "another"
        assert "SWAYLAB_SECRET_KEY" in refusal(site, "restore", backup)
