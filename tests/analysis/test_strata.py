from swaylab_analysis.provenance import read_provenance
from swaylab_analysis.strata import indicators
from tests.analysis.folders import write


def strata_of(folder, rooms):
    return read_provenance(write(folder, rooms=rooms)).strata


def test_a_stratum_is_a_condition_in_a_version(tmp_path):
    strata = strata_of(tmp_path, "room,condition,version|1,gain,1|2,loss,1|3,loss,2|4,gain,1")
    assert strata.codes("12341").tolist() == [0, 1, 2, 0, 0]
    assert strata.labels("13") == ["gain, version 1", "loss, version 2"]
    assert strata.labels("12") == ["gain", "loss"]
    assert indicators(strata.codes("124")).tolist() == [[1, 0], [0, 1], [1, 0]]


def test_the_sentence_names_what_varied_among_the_units_that_were_analysed(tmp_path):
    strata = strata_of(tmp_path, "room,condition,version|1,gain,1|2,loss,1|3,loss,2")
    assert "2 conditions and 2 versions" in strata.sentences("123")[0]
    assert strata.sentences("23", "separated") == [
        "The data come from 2 versions of the study. Each version is analysed apart."
    ]
    assert strata.sentences("1") == []


def test_data_without_a_design_is_one_stratum(tmp_path):
    strata = strata_of(tmp_path, "room|1|2")
    assert strata.codes("12").tolist() == [0, 0]
    assert strata.sentences("12") == []
