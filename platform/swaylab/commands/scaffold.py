"""`swaylab startgame`: an installable game to start from."""

import keyword
import re
from importlib.util import find_spec
from pathlib import Path

from swaylab.errors import UserError
from swaylab.plugins import registered

SKELETON = Path(__file__).parent / "skeleton"
PLACEHOLDER = "GAMENAME"


def startgame(name: str, out: Path | None) -> None:
    if not re.fullmatch(r"[a-z]([a-z0-9_]{0,38}[a-z0-9])?", name) or keyword.iskeyword(name):
        raise UserError("A game's name has up to 40 lower-case letters, digits and underscores.")
    out = out or Path(name)
    if out.exists() and any(out.iterdir()):
        raise UserError(f"{out} is not empty. Choose another folder with --out.")
    if name in registered("games").names or getattr(find_spec(name), "origin", None):
        raise UserError(f"“{name}” is the name of an installed game or module. Choose another.")
    for source in SKELETON.rglob("*.template"):
        path = out / str(source.relative_to(SKELETON).with_suffix("")).replace(PLACEHOLDER, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        text = source.read_text(encoding="utf-8").replace(PLACEHOLDER, name)
        path.write_text(text.replace("GAMETITLE", name.replace("_", " ").capitalize()), "utf-8")
    print(f"Made {out}. Install it with: pip install -e {out.resolve()}")
    print(f"Then try it with: swaylab rehearse {name}")
