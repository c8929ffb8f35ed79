"""The questionnaires that a study can name instead of spelling out."""

from typing import Any

from swaylab.engine.text import gettext_noop

NO_ANSWER = gettext_noop("Prefer not to say")

DEMOGRAPHICS = {
    "name": "demographics",
    "title": gettext_noop("About you"),
    "intro": gettext_noop("You can skip any of these questions."),
    "questions": [
        {
            "name": "age",
            "kind": "number",
            "text": gettext_noop("How old are you?"),
            "minimum": 16,
            "maximum": 110,
            "required": False,
        },
        {
            "name": "gender",
            "kind": "choice",
            "text": gettext_noop("What is your gender?"),
            "options": [
                gettext_noop("Female"),
                gettext_noop("Male"),
                gettext_noop("Another gender"),
                NO_ANSWER,
            ],
            "required": False,
        },
        {
            "name": "education",
            "kind": "choice",
            "text": gettext_noop("What is the highest level of education that you have completed?"),
            "options": [
                gettext_noop("Less than secondary school"),
                gettext_noop("Secondary school"),
                gettext_noop("Vocational training"),
                gettext_noop("Bachelor's degree"),
                gettext_noop("Master's degree or doctorate"),
                NO_ANSWER,
            ],
            "required": False,
        },
    ],
}

# The Ten-Item Personality Inventory: Gosling, Rentfrow and Swann (2003), free to use.
TIPI = {
    "name": "tipi",
    "title": gettext_noop("How you see yourself"),
    "intro": gettext_noop("Rate each pair of words as a whole, even if one fits you better."),
    "questions": [
        {
            "name": "tipi",
            "kind": "likert",
            "text": gettext_noop("I see myself as…"),
            "rows": [
                gettext_noop("Extraverted, enthusiastic"),
                gettext_noop("Critical, quarrelsome"),
                gettext_noop("Dependable, self-disciplined"),
                gettext_noop("Anxious, easily upset"),
                gettext_noop("Open to new experiences, complex"),
                gettext_noop("Reserved, quiet"),
                gettext_noop("Sympathetic, warm"),
                gettext_noop("Disorganized, careless"),
                gettext_noop("Calm, emotionally stable"),
                gettext_noop("Conventional, uncreative"),
            ],
            "options": [
                gettext_noop("Disagree strongly"),
                gettext_noop("Disagree moderately"),
                gettext_noop("Disagree a little"),
                gettext_noop("Neither agree nor disagree"),
                gettext_noop("Agree a little"),
                gettext_noop("Agree moderately"),
                gettext_noop("Agree strongly"),
            ],
        }
    ],
    "scales": [
        {"name": name, "items": [f"tipi_{plain}"], "reversed": [f"tipi_{reverse}"]}
        for name, plain, reverse in (
            ("extraversion", 1, 6),
            ("agreeableness", 7, 2),
            ("conscientiousness", 3, 8),
            ("emotional_stability", 9, 4),
            ("openness", 5, 10),
        )
    ],
}

BUILTIN: dict[str, dict[str, Any]] = {"demographics": DEMOGRAPHICS, "tipi": TIPI}
TEXTS = frozenset(
    text
    for asked in BUILTIN.values()
    for q in asked["questions"]
    for text in (
        asked["title"],
        asked["intro"],
        q["text"],
        *q.get("options", ()),
        *q.get("rows", ()),
    )
)
