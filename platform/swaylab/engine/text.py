"""Words that the engine hands to pages. They are marked here and translated where shown."""


def gettext_noop(message: str) -> str:
    return message


SEAT_NAMES = (
    gettext_noop("Blue"),
    gettext_noop("Orange"),
    gettext_noop("Purple"),
    gettext_noop("Teal"),
    gettext_noop("Pink"),
    gettext_noop("Brown"),
    gettext_noop("Lime"),
    gettext_noop("Grey"),
    gettext_noop("Gold"),
    gettext_noop("Navy"),
)
