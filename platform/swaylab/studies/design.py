"""A study's design, and its file. Needs no database, so a rehearsal can use it."""

import tomllib
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import Field, ValidationError, model_validator

from swaylab import plugins
from swaylab.engine.events import RoomOpened
from swaylab.engine.game import Game
from swaylab.engine.settings import Material, Pay, Record, Settings
from swaylab.errors import UserError, explain

MAX_FILE_BYTES = 10_000_000
Outcome = Literal["finished", "unmatched", "screened_out"]
Text = Annotated[str, Field(max_length=50_000, pattern=r"^[^\x00]*$")]


class Design(Record):
    """Everything about a study but its material."""

    slug: str = Field(pattern=r"^[a-z0-9][a-z0-9-]*$", max_length=50)
    """The study's name in links and commands: lower-case letters, digits and hyphens."""
    title: Text = Field(min_length=1, max_length=200)
    """The title that participants see."""
    game: str
    """The game to play."""
    lobby_seconds: float = Field(default=600, ge=1, le=7200)
    """The longest that anyone waits for a team."""
    id_parameter: str = Field(default="participant", pattern=r"^\w{1,50}$")
    """The parameter of the study link that names a participant, such as `PROLIFIC_PID`."""
    simulated_seats: int = Field(default=0, ge=0)
    """Seats in each room that simulated players take."""
    rehearsal: bool = False
    """Marks all of the study's data as simulated, so that analyses take it whole and say so."""
    consent: Text = ""
    """The consent text, in Markdown. If empty, a short general one is shown."""
    debrief: Text = ""
    """The debrief, in Markdown. If empty, the game's own is shown."""
    pay: Pay = Pay()
    """What participants are paid, besides the game's bonus."""
    codes: dict[Outcome, Annotated[str, Field(pattern=r"^[\w-]{1,50}$")]] = {}
    """Completion codes for `finished`, `unmatched` and `screened_out`. Generated if not given."""
    settings: dict[str, Any] = {}
    """The game's settings."""

    @property
    def rules(self) -> Game[Any]:
        return plugins.game(self.game)

    @cached_property
    def game_settings(self) -> Settings:
        return self.rules.settings.model_validate(self.settings)

    @property
    def people_per_room(self) -> int:
        return self.game_settings.seats - self.simulated_seats

    @model_validator(mode="after")
    def fit_the_game(self) -> Self:
        try:
            people = self.people_per_room
        except ValidationError as error:
            raise ValueError(explain(error, "settings")) from None
        except UserError as error:
            raise ValueError(f"game: {error}") from None
        if people < 1:
            raise ValueError("simulated_seats must leave at least one seat for a person")
        return self

    def as_data(self) -> dict[str, Any]:
        """With every default spelled out, so that a later release's can't change the study."""
        settings = self.game_settings.model_dump(mode="json")
        return self.model_dump(mode="json") | {"settings": settings}

    def opening(self, selected: Material, simulated: Iterable[int]) -> RoomOpened:
        """A room's first event, which freezes what it plays with."""
        return RoomOpened.model_validate(
            {
                "settings": self.game_settings.model_dump(mode="json"),
                "material": selected,
                "pay": self.pay,
                "simulated": sorted(simulated),
            }
        )


def read_material(game: Game[Any], name: str, path: Path, label: str | None = None) -> Material:
    records = game.materials[name].read(path, label)
    return {name: [record.model_dump(mode="json") for record in records]}


def read_study(path: Path) -> tuple[Design, Material]:
    """Read a study file. Its material is inline, in files beside it, or the game's default."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise UserError(f"{path.name} is over the limit of {MAX_FILE_BYTES // 10**6} MB.")
    try:
        data = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise UserError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(f"{path.name} is not valid TOML: {error}") from None
    sources = data.pop("material", {})
    try:
        design = Design.model_validate(data)
    except ValidationError as error:
        raise UserError(f"{path.name}: {explain(error)}") from None
    return design, gather_material(design.rules, sources, path)


def gather_material(game: Game[Any], sources: object, path: Path) -> Material:
    if not isinstance(sources, dict) or not sources.keys() <= game.materials.keys():
        raise UserError(f"{path.name}: [material] can hold only {', '.join(game.materials)}.")
    material: dict[str, Any] = {}
    for name, kind in game.materials.items():
        source = sources.get(name, str(kind.default))
        if isinstance(source, str):
            material |= read_material(game, name, path.parent / source)
            continue
        if not isinstance(source, list):
            raise UserError(f"{path.name}: material.{name} must be a file name or a list.")
        material[name] = []
        for number, row in enumerate(source, start=1):
            try:
                material[name].append(kind.record.model_validate(row).model_dump(mode="json"))
            except ValidationError as error:
                problem = explain(error, f"material.{name}.{number}")
                raise UserError(f"{path.name}: {problem}") from None
    return material


def default_study(game_name: str) -> tuple[Design, Material]:
    game = plugins.game(game_name)
    return Design(slug=game.name, title=game.title, game=game.name), gather_material(
        game, {}, Path()
    )


def study_file(design: Design, material: Material) -> str:
    return tomli_w.dumps(design.as_data() | {"material": material})
