"""What befalls a page on a phone: a bad network, and clumsy taps."""

import asyncio
import time


class Network:
    """Stands between a browser's sockets and the server, and can lose what passes."""

    def __init__(self):
        self.loses, self.sockets = set(), []

    @classmethod
    async def of(cls, page):
        network = cls()
        await page.context.route_web_socket("**/socket/*", network._route)
        return network

    def cut(self, *directions):
        """Lose "requests", "replies" or both, and close nothing, as a dead network does."""
        self.loses = set(directions or ("requests", "replies"))

    async def restore(self):
        """A socket that has lost frames is of no more use."""
        broken, self.sockets = self.sockets, []
        self.loses = set()
        for browser, server in broken:
            await server.close()
            await browser.close()

    def _route(self, browser):
        server = browser.connect_to_server()
        pair = browser, server
        self.sockets.append(pair)

        def passes(direction):
            return pair in self.sockets and direction not in self.loses

        browser.on_message(lambda text: passes("requests") and server.send(text))
        server.on_message(lambda text: passes("replies") and browser.send(text))


async def centre(page, selector):
    """Where the control is, once it is in view and takes taps."""
    control = page.locator(selector).first
    await control.click(trial=True)
    box = await control.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


async def tap(page, selector, *gaps):
    """Tap, and again in the same place after each gap, whatever is there by then."""
    place, devtools = await centre(page, selector), await page.context.new_cdp_session(page)
    moment = time.time()
    for gap in (0, *gaps):
        await asyncio.sleep(gap)
        moment += gap  # Stamped, as a touch screen does, so that a busy machine adds nothing.
        for kind in ("mousePressed", "mouseReleased"):
            event = {"type": kind, "button": "left", "clickCount": 1, "timestamp": moment}
            await devtools.send("Input.dispatchMouseEvent", event | place)


async def reopen(page):
    """Close the tab, and open its link in a new one."""
    link, context = page.url, page.context
    await page.close()
    page = await context.new_page()
    await page.goto(link)
    return page
