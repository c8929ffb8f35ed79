"""Recruiters, the shortest paid game, and reading what people are promised and paid."""

import re

from tests.support.people import until

ALONE = {"rounds": 1, "pattern": "NM", "attacks_other": 6, "bonus_cents_per_attack": 10}
"""Settings of cyber-defense."""
RECRUITERS = {
    "open": {},
    "prolific": {"service": "prolific"},
    "connect": {"service": "connect", "links": {"finished": "https://connect.example/complete"}},
    "sona": {
        "service": "sona",
        "links": {"finished": "https://sona.example/webstudy_credit.aspx?survey_code={id}"},
    },
}


async def finish(person):
    await person.reach_room()
    await person.do("choose", position=1)
    await person.do("ready", step=2)
    await until(lambda: person.status == "finished")


def cents(text):
    return round(100 * float(re.search(r"\d+\.\d\d", text)[0]))


def shown_total(page):
    total = re.search(r'id="total">([^<]+)', page)
    return cents(total[1]) if total else 0


async def payment_files(staff, slug):
    """Make the files that are due, and give each of the study's as its purpose and its lines."""
    page, files = (await staff.post(f"/console/{slug}/pay/")).text, []
    for path in reversed(re.findall(r'href="([^"]+/pay/\d+/)"', page)):
        file = await staff.http.get(path)
        purpose = re.search(rf"{slug}-([a-z-]+)-\d+", file.headers["Content-Disposition"])[1]
        files.append((purpose, [line.split(",") for line in file.text.splitlines()]))
    return files
