import sys

import pytest

from swaylab_analysis.report import Finding
from tests.analysis.calibration.harness import ANALYSES, claimed


@pytest.fixture(autouse=True, scope="module")
def every_headline_is_listed():
    """Any test that makes an analysis say something new fails until its calibration lists it."""
    construct = Finding.__init__

    def checked(finding, *parts, **named):
        construct(finding, *parts, **named)
        caller = sys._getframe(1).f_globals["__name__"]
        for analysis in ANALYSES:
            if caller.startswith(f"swaylab_analysis.{analysis}."):
                claimed(analysis, finding.headline)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Finding, "__init__", checked)
        yield
