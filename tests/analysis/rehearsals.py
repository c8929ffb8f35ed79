"""Exports of studies that simulated participants played."""

import tomli_w

from swaylab.cli import run


def rehearse(folder, game, participants, **design):
    """What `swaylab rehearse FILE.toml` writes, for a study with these other entries."""
    study, out = folder / "study.toml", folder / "export"
    study.write_text(tomli_w.dumps({"slug": "study", "title": "A study", "game": game, **design}))
    run(["rehearse", str(study), f"--participants={participants}", "--seed=1", f"--out={out}"])
    return out
