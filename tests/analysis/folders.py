"""Small input files, written out in the test that uses them."""


def write(folder, **tables):
    """Each keyword is a CSV file, whose lines are separated by bars. None leaves it out."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in tables.items():
        if text is not None:
            (folder / f"{name}.csv").write_text(text.replace("|", "\n") + "\n", encoding="utf-8")
    return folder
