"""The imbalance report's explorer, which has to work without any script."""

import pytest
from playwright.async_api import expect

from swaylab.console.job_views import REPORT_POLICY
from tests.analysis.folders import write
from tests.analysis.imbalance.forums import run
from tests.support.browsing import audit

POSTS = "post,parent,text|1,,Cats </summary> rule|2,1,<b>Dogs</b> do|3,1,Fish|4,,Tea|5,4,Coffee"
VOTES = "voter,post,vote,time|" + "|".join(
    f"{voter},{post},{vote},1"
    for voter, votes in {
        "x": [1, 1, 1, 1, 1],
        "y": [1, -1, 1, -1, 1],
        "z": [-1, 1, 1, 1, 1],
    }.items()
    for post, vote in enumerate(votes, start=1)
)


@pytest.mark.parametrize("source", ["file", "console"])
async def test_a_reader_picks_a_pair_and_sees_its_posts_and_votes(new_page, tmp_path, source):
    report = run(write(tmp_path, posts=POSTS, votes=VOTES), tmp_path)
    page = await new_page()
    if source == "file":
        await page.goto(report.as_uri())
    else:
        headers = {"Content-Security-Policy": REPORT_POLICY, "Content-Type": "text/html"}
        await page.route("**/*", lambda route: route.fulfill(path=report, headers=headers))
        await page.goto("http://127.0.0.1/report.html")
    explorer = page.locator("#explorer")
    reply = explorer.get_by_text("<b>Dogs</b> do")
    votes = explorer.get_by_text("1 upvote from the post's 2 upvoters: 50%")
    await expect(reply).to_be_hidden()
    await explorer.get_by_text("Cats </summary> rule").click()
    await expect(votes).to_be_hidden()
    await reply.click()
    await expect(votes).to_be_visible()
    if source == "file":
        await audit(page, "report-explorer")
    await explorer.get_by_text("Tea", exact=True).click()
    await expect(explorer.get_by_text("Coffee")).to_be_visible()
    await expect(reply).to_be_hidden()
