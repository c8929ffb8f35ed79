"""Browsers that cannot play, and phones in the lobby."""

from playwright.async_api import expect

from tests.support.browsing import enter, press, shows
from tests.support.people import until

LACKS = {
    "an old browser": "delete SubmitEvent.prototype.submitter",
    "old styles": "CSS.supports = () => false",
    "no sockets": "delete window.WebSocket",
    "blocked storage": "Storage.prototype.setItem = () => { throw new Error() }",
}
# Sound that waits for a tap on the page, as Safari's does.
SAFARI_SOUND = """
window.AudioContext = class extends AudioContext {
  allowed = false;
  get state() { return this.allowed ? "running" : "suspended"; }
  async resume() {
    if (window.event?.type !== "click") return;
    this.allowed = true;
    this.dispatchEvent(new Event("statechange"));
  }
};
"""
WAKE_LOCK = """
window.locks = [];
navigator.wakeLock.request = async () => {
  locks.push({ released: false });
  return locks.at(-1);
};
"""
SLEEPER = """
window.sockets = [];
window.WebSocket = class extends WebSocket {
  constructor(url) { super(url); sockets.push(this); }
};
window.slept = 0;
const now = Date.now;
Date.now = () => now() + slept;
"""


async def test_a_browser_that_cannot_play_is_told_so_and_cannot_consent(sqlite_site, new_page):
    link = f"{sqlite_site.url}/s/{sqlite_site.study()}/"
    for name, script in [("no JavaScript", None), *LACKS.items()]:
        page = await new_page(java_script_enabled=bool(script))
        await page.add_init_script(script or ";")
        await page.goto(link)
        assert await page.get_by_text("does not work in this browser").is_visible(), name
        assert await page.get_by_role("button").all_text_contents() == ["No, thank you"], name
    page = await new_page()
    await page.goto(link)
    await expect(page.get_by_role("button", name="I agree")).to_be_visible()
    await expect(page.get_by_text("does not work in this browser")).to_be_hidden()


async def test_the_lobby_promises_a_sound_only_once_it_may_play_one(sqlite_site, new_page):
    page = await new_page()
    await page.add_init_script(SAFARI_SOUND)
    await enter(page, f"{sqlite_site.url}/s/{sqlite_site.study()}/")
    await shows(page, "first of 4")
    await expect(page.get_by_text("A sound will play")).to_be_hidden()
    await press(page, "Play a sound when")
    await expect(page.get_by_text("A sound will play")).to_be_visible()


async def test_the_lobby_keeps_the_screen_on_again_after_it_was_hidden(sqlite_site, new_page):
    page = await new_page()
    await page.add_init_script(WAKE_LOCK)
    await enter(page, f"{sqlite_site.url}/s/{sqlite_site.study()}/")
    await shows(page, "first of 4")
    assert await page.evaluate("locks.length") == 1
    await page.evaluate(
        "locks[0].released = true; document.dispatchEvent(new Event('visibilitychange'))"
    )
    assert await page.evaluate("locks.length") == 2


async def test_a_phone_that_slept_in_the_lobby_is_matched_once_it_wakes(sqlite_site, new_page):
    """Its socket has died without closing, and only the wall clock shows the sleep."""
    slug, page = sqlite_site.study({"seats": 2}), await new_page()
    await page.add_init_script(SLEEPER)
    await enter(page, f"{sqlite_site.url}/s/{slug}/")
    await shows(page, "first of 2")
    await page.evaluate("sockets[0].send = () => {}")
    teammate = sqlite_site.person(slug)
    await teammate.reach_lobby()
    await until(lambda: "first of 2" in teammate.regions.get("team", ""))
    await page.evaluate("slept = 5000")
    await expect(page.locator("#ready")).to_be_visible()
