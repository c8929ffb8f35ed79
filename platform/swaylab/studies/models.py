from functools import cached_property

from django.db import models
from django.urls import reverse

from swaylab.studies.design import Design


class Study(models.Model):
    slug = models.SlugField(unique=True)
    design_data = models.JSONField()
    generated_codes = models.JSONField()
    is_open = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.slug

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.slug])

    @cached_property
    def design(self) -> Design:
        return Design.model_validate(self.design_data)

    @property
    def codes(self) -> dict[str, str]:
        return {**self.generated_codes, **self.design_data["codes"]}


class StudyMaterial(models.Model):
    """Kept apart from the study, which every page loads, because it can be large."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="material")
    whole = models.JSONField()
    selected = models.JSONField(help_text="The part that rooms play with.")

    def __str__(self) -> str:
        return f"material of study {self.pk}"
