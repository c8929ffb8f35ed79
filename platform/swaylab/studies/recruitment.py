"""Where participants come from and go back to. A service is data: a parameter and some links."""

import re
from typing import Annotated, Literal, Self
from urllib.parse import quote, urljoin

from pydantic import Field, model_validator

from swaylab.engine import patterns
from swaylab.engine.pay import Ending
from swaylab.engine.settings import Record

Service = Literal["open", "lab", "prolific", "sona", "connect"]
Code = Annotated[str, Field(pattern=patterns.CODE)]
Link = Annotated[str, Field(pattern=patterns.LINK, max_length=1000)]

ID_PARAMETERS: dict[Service, str] = {
    "open": "participant",
    "lab": "ticket",
    "prolific": "PROLIFIC_PID",
    "sona": "survey_code",
    "connect": "participantId",
}
PLACEHOLDERS = {
    "prolific": "{{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}",
    "sona": "%SURVEY_CODE%",
}
PROLIFIC_ID = re.compile(r"[0-9a-fA-F]{24}")
PROLIFIC_CURRENCIES = ("GBP", "USD")
IN_FULL: tuple[Ending, ...] = ("finished", "broke_up")
"""The endings that earn the whole base pay, and so complete the study at a service."""
PROLIFIC_LINK = "https://app.prolific.com/submissions/complete?cc={code}"


class Recruitment(Record):
    service: Service = "open"
    """An `open` link, single-use links for a `lab`, or `prolific`, `sona` or `connect`."""
    id_parameter: str = Field(default="", pattern=patterns.PARAMETER)
    """The parameter of the study link that names a participant, if not the service's usual one."""
    exclude: tuple[str, ...] = Field(default=(), max_length=100)
    """Earlier studies, by slug, whose participants cannot take part."""
    shared_computers: bool = False
    """Let one browser take part under several ids. Single-use links always can."""
    codes: dict[Ending, Code] = {}
    """A completion code for each way that the study can end. Generated if not given."""
    links: dict[Ending, Link] = {}
    """Where each ending leads back to. {id} and {code} are filled in. Prolific needs none."""

    @model_validator(mode="after")
    def lead_back(self) -> Self:
        if self.service == "sona" and "{id}" not in self.links.get("finished", ""):
            raise ValueError(
                "SONA needs its credit link as links.finished, ending in survey_code={id}"
            )
        if self.service == "connect" and "finished" not in self.links:
            raise ValueError("Connect needs its completion URL as links.finished")
        if self.service == "connect" and self.links.get("screened_out") == self.links["finished"]:
            raise ValueError("Connect's completion URL must not be used for screen-outs")
        return self

    @property
    def parameter(self) -> str:
        return self.id_parameter or ID_PARAMETERS[self.service]

    @property
    def query(self) -> str:
        """What to put after the study link, for the service to fill in."""
        placeholder = PLACEHOLDERS.get(self.service)
        return f"?{self.parameter}={placeholder}" if placeholder else ""

    @property
    def has_service(self) -> bool:
        return self.service not in ("open", "lab")

    @property
    def pays_reward(self) -> bool:
        """Whether the service itself pays a set amount to everyone who completes the study."""
        return self.service in ("prolific", "connect")

    def is_usual_id(self, recruiter_id: str) -> bool:
        return self.service != "prolific" or bool(PROLIFIC_ID.fullmatch(recruiter_id))

    def completes(self, ending: Ending) -> bool:
        """Whether the service counts this ending as a completion, to be rewarded or credited."""
        if self.service == "prolific":
            return ending in IN_FULL
        return self.has_service and self._link(ending) == self.links["finished"]

    def way_back(self, ending: Ending, code: str, recruiter_id: str) -> str:
        """The link for an ending, or "" if there is none."""
        link = self._link(ending)
        if "{id}" in link and not recruiter_id:
            return ""
        return link.replace("{code}", code).replace("{id}", quote(recruiter_id, safe=""))

    def _link(self, ending: Ending) -> str:
        if ending in self.links or not self.has_service:
            return self.links.get(ending, "")
        if self.service == "prolific":
            return PROLIFIC_LINK
        finished = self.links["finished"]
        return finished if ending in IN_FULL else urljoin(finished, "/")
