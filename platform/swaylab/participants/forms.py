from typing import Any

from django import forms
from django.utils.translation import gettext

from swaylab.studies.design import Design


class CheckForm(forms.Form):
    """The game's comprehension questions."""

    attempt = forms.IntegerField(min_value=1, max_value=100, widget=forms.HiddenInput)

    def __init__(self, design: Design, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.checks = design.rules.checks(design.game_settings)
        for position, check in enumerate(self.checks):
            self.fields[f"check{position}"] = forms.TypedChoiceField(
                label=gettext(check.text) % design.settings,
                choices=[
                    (index, gettext(option) % design.settings)
                    for index, option in enumerate(check.options)
                ],
                coerce=int,
                widget=forms.RadioSelect,
            )

    def wrong(self) -> list[int]:
        return [
            position
            for position, check in enumerate(self.checks)
            if self.cleaned_data[f"check{position}"] != check.answer
        ]
