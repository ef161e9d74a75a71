"""Drive the workspace in image pixels: `Workspace(page, image).click(100, 50)`."""

import math

from django.urls import reverse
from playwright.sync_api import expect

# What viewer.ts leaves around a fitted image.
MARGIN = 16


class Workspace:
    """Opens the image. Positions hold while it stays fitted, and turned only through `turn`."""

    def __init__(self, page, image, query=""):
        self.page, self.image, self.angle = page, image, 0
        page.goto(reverse("image", args=[image.pk]) + query)
        self.ready()

    def ready(self):
        self.page.locator("#viewer[data-ready]").wait_for()
        self.drawn()

    def drawn(self):
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def positions(self, points):
        box = self.page.locator("#viewer").bounding_box()
        width, height = self.image.width, self.image.height
        scale = min((box["width"] - 2 * MARGIN) / width, (box["height"] - 2 * MARGIN) / height, 16)
        cos, sin = scale * math.cos(self.angle), scale * math.sin(self.angle)
        left, top = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        offsets = [(x - width / 2, y - height / 2) for x, y in points]
        return [(left + x * cos - y * sin, top + x * sin + y * cos) for x, y in offsets]

    def at(self, x, y):
        """Where the pointer must be to lie on this pixel of the image."""
        return self.positions([(x, y)])[0]

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.drawn()

    def turn(self, steps):
        """Clockwise, 15 degrees a step."""
        self.press(*"." * steps)
        self.angle += math.radians(15 * steps)

    def click(self, x, y, **options):
        self.page.mouse.click(*self.at(x, y), **options)
        self.drawn()

    def drag(self, *points, steps=4):
        first, *rest = self.positions(points)
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for position in rest:
            self.page.mouse.move(*position, steps=steps)
        self.page.mouse.up()
        self.drawn()

    def stroke_with_pen(self, *points):
        session, positions = self.page.context.new_cdp_session(self.page), self.positions(points)
        moves = [("mouseMoved", position) for position in positions[1:]]
        for kind, (x, y) in [("mousePressed", positions[0]), *moves, ("mouseReleased", positions[-1])]:
            pen = {"type": kind, "x": x, "y": y, "pointerType": "pen", "button": "left", "clickCount": 1}
            session.send("Input.dispatchMouseEvent", {**pen, "buttons": int(kind != "mouseReleased")})
        self.drawn()

    def touch(self, *paths):
        """One path for each finger, all of one length. The page needs `has_touch`."""
        session = self.page.context.new_cdp_session(self.page)
        for step, fingers in enumerate(zip(*map(self.positions, paths), strict=True)):
            points = [{"id": finger, "x": x, "y": y} for finger, (x, y) in enumerate(fingers)]
            kind = "touchMove" if step else "touchStart"
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
            self.drawn()
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        self.drawn()

    def polygon(self, *corners):
        self.press("p")
        for corner in (*corners, corners[0]):
            self.click(*corner)

    def saved(self):
        """Wait until the server has everything, and return the image's regions."""
        expect(self.page.locator("#save-state [data-state=saved]")).to_be_visible()
        return list(self.image.regions.present())
