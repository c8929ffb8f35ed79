"""Where participants come from and go back to. A service is data: a parameter and some links."""

from typing import Annotated, Literal, Self
from urllib.parse import quote

from pydantic import Field, model_validator

from swaylab import patterns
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
PLACEHOLDERS = {"prolific": "{{%PROLIFIC_PID%}}", "sona": "%SURVEY_CODE%"}
PROLIFIC_LINK = "https://app.prolific.com/submissions/complete?cc={code}"


class Recruitment(Record):
    service: Service = "open"
    """An `open` link, single-use links for a `lab`, or `prolific`, `sona` or `connect`."""
    id_parameter: str = Field(default="", pattern=patterns.PARAMETER)
    """The parameter of the study link that names a participant, if not the service's usual one."""
    exclude: tuple[str, ...] = Field(default=(), max_length=100)
    """Earlier studies, by slug, whose participants cannot take part."""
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

    def way_back(self, ending: Ending, code: str, recruiter_id: str) -> str:
        """The link for an ending, or "" if there is none."""
        link = self.links.get(ending, PROLIFIC_LINK if self.service == "prolific" else "")
        if "{id}" in link and not recruiter_id:
            return ""
        return link.replace("{code}", code).replace("{id}", quote(recruiter_id, safe=""))
