"""Small designs that play quickly."""

from swaylab.studies.design import Design
from swaylab.studies.files import default_study


def study(game="publicgoods", **entries):
    """A design with the game's own material. Public goods has teams of four."""
    data = {"slug": "study", "title": "A study", "game": game, **entries}
    return Design.model_validate(data), default_study(game)[1]


def conditions(setting, **levels):
    return [{"name": name, "settings": {setting: value}} for name, value in levels.items()]
