"""The one way that a study is created or changed."""

from itertools import count
from typing import get_args

from django.conf import settings
from django.db import transaction
from django.utils.crypto import get_random_string

from swaylab.engine.settings import Material
from swaylab.errors import UserError
from swaylab.studies.design import Design, Outcome
from swaylab.studies.models import Study, StudyMaterial

CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # None that can be taken for another.


@transaction.atomic
def save_study(design: Design, material: Material) -> Study:
    """Create the study, or change it if nobody has yet agreed to take part in it as it was."""
    selected = design.rules.select(design.game_settings, material)
    codes = {outcome: get_random_string(8, CODE_LETTERS) for outcome in get_args(Outcome)}
    study, _ = Study.objects.select_for_update().get_or_create(
        slug=design.slug, defaults={"design_data": {}, "generated_codes": codes}
    )
    if study.participants.exists():
        if study.design_data == design.as_data() and study.material.whole == material:
            return study
        raise UserError(
            f"The study “{design.slug}” has participants, so it cannot be changed. "
            "Give the new version another slug."
        )
    study.design_data = design.as_data()
    study.save()
    StudyMaterial.objects.update_or_create(
        study=study, defaults={"whole": material, "selected": selected}
    )
    return study


def replace_material(study: Study, material: Material) -> Study:
    """Give the study new material or, if it has participants, give it to a copy."""
    data = study.design_data
    if study.participants.exists():
        taken = set(Study.objects.values_list("slug", flat=True))
        slugs = (f"{study.slug[:45]}-{number}" for number in count(2))
        data = data | {"slug": next(slug for slug in slugs if slug not in taken), "codes": {}}
    return save_study(Design.model_validate(data), {**study.material.whole, **material})


def find_study(slug: str) -> Study:
    try:
        return Study.objects.get(slug=slug)
    except Study.DoesNotExist:
        known = ", ".join(Study.objects.order_by("slug").values_list("slug", flat=True)[:20])
        place = "the database" if settings.CONFIG.database_url else settings.CONFIG.folder
        raise UserError(
            f"There is no study “{slug}” in {place}. Studies there: {known or 'none'}."
        ) from None
