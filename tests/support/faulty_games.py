"""Games with one fault each, which `install` adds to an installation or to this process."""

import os
from pathlib import Path

from swaylab import kit
from swaylab_experiments.publicgoods.game import Contribution, Gave, PublicGoods

TEMPLATES = ("instructions", "debrief")


def fail(*arguments):
    raise RuntimeError("A fault in the game")


def after_the_first_stage(name):
    """So that the room opens."""

    def hook(self, state, *arguments):
        return fail() if state.stage_number else getattr(PublicGoods, name)(self, state, *arguments)

    return hook


def stage_with(**hooks):
    return {"stages": (type("Contribution", (Contribution,), hooks)(),)}


def evolve(self, state, event):
    return fail() if type(event) is Gave else PublicGoods.evolve(self, state, event)


FAULTS = {
    "setup": {"setup": fail},
    "following": {"following": after_the_first_stage("following")},
    "evolve": {"evolve": evolve},
    "view": {"view": fail},
    "bonus": {"bonus_cents": fail},
    "half_cent": {"bonus_cents": lambda *_: 0.5},
    "debt": {"bonus_cents": lambda *_: -5},
    "seconds": stage_with(seconds=fail),
    "check": stage_with(check=fail),
    "resolve": stage_with(resolve=fail),
    "show": stage_with(show=fail),
    "template": stage_with(template="absent.html"),
    "checks": {"checks": fail},
    "disclosures": {"disclosures": fail},
    "longest": {"longest": fail},
}


def whisper(self, state, seat):
    view = PublicGoods.view(self, state, seat)
    return view._replace(chat=[line for line in view.chat if abs(line.seat - seat) < 2])


class Budgeted(kit.RoundSettings):
    budget: int = kit.Field(20, description="What was once the endowment.")


OTHERS = {"whisper": {"view": whisper}, "renamed": {}}
if os.environ.get("RENAMED") == "silently":
    OTHERS["renamed"] = {"settings": Budgeted}
if os.environ.get("RENAMED") == "openly":
    upgrades = (kit.RenameSetting("endowment", "budget"), kit.RenameSetting("multiplier", None))
    OTHERS["renamed"] = {"settings": Budgeted, "upgrades": upgrades}
if os.environ.get("RENAMED") == "checks":
    OTHERS["renamed"] = {"checks": fail}
if os.environ.get("MENDED"):
    OTHERS["setup"] = {}
GAMES = {
    name: type(name, (PublicGoods,), {"name": name, **hooks})
    for name, hooks in (FAULTS | OTHERS).items()
}
globals().update({f"game_{name}": game for name, game in GAMES.items()})


def install(folder):
    """Gives the folder to put on the path."""
    package, metadata = folder / "faulty", folder / "faulty-1.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "METADATA").write_text("Name: faulty\nVersion: 1\n")
    points = "".join(f"{name} = faulty.game:game_{name}\n" for name in GAMES)
    (metadata / "entry_points.txt").write_text(f"[swaylab.games]\n{points}")
    for name in GAMES:
        (package / "templates" / name).mkdir(parents=True)
        for template in TEMPLATES:
            (package / "templates" / name / f"{template}.html").write_text(template)
    (package / "__init__.py").touch()
    (package / "game.py").write_text(Path(__file__).read_text(encoding="utf-8"), encoding="utf-8")
    return folder
