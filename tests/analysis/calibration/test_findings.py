import pytest

from swaylab import plugins
from swaylab_analysis.report import Finding
from tests.analysis.calibration.harness import (
    ANALYSES,
    Scenario,
    Study,
    claimed,
    measure,
    module_of,
)

QUICK = [
    pytest.param(analysis, scenario, id=f"{analysis}: {scenario.name}")
    for analysis in ANALYSES
    for scenario in module_of(analysis).SCENARIOS
    if scenario.quick
]


@pytest.mark.parametrize(("analysis", "scenario"), QUICK)
def test_absent_effects_are_seldom_claimed_and_intervals_cover(analysis, scenario):
    rows = measure(analysis, scenario, scenario.quick)
    assert rows
    assert [row for row in rows if row.is_too_high] == []


@pytest.mark.parametrize("analysis", ANALYSES)
def test_every_claim_is_tried_on_studies_without_its_effect(analysis):
    module = module_of(analysis)
    tried = {
        effect for scenario in module.SCENARIOS if scenario.quick for effect in scenario.absent
    }
    assert tried == set(module.CLAIMS)


@pytest.mark.parametrize("group", ["analyses", "plans", "simulations"])
def test_every_report_lists_its_headlines(group):
    assert set(plugins.registered(group).names) <= set(ANALYSES)


def test_a_headline_that_is_not_listed_fails():
    with pytest.raises(AssertionError, match="List this headline"):
        claimed("resampling", "Tall people won.")


def test_an_interval_that_is_too_narrow_fails():
    def simulate(rng):
        estimate = rng.normal()
        return Study(intervals={"mean": (estimate - 1.2, estimate + 1.2, 0)})

    [row] = measure("resampling", Scenario("narrow", simulate), 100)
    assert row.is_too_high


def test_a_finding_that_fires_too_often_fails(monkeypatch):
    monkeypatch.setattr(module_of("resampling"), "CLAIMS", {"height": ["… people won."]})

    def simulate(rng):
        return Study([Finding("Tall people won.", "")] if rng.random() < 0.25 else [])

    [row] = measure("resampling", Scenario("eager", simulate, ["height"]), 100)
    assert row.is_too_high
