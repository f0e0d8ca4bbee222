"""Which columns of a norms file select athletes."""

import pytest

NORMS = "metric,mean,sd,{}\nJump,40,5,{}\n"
DATA = "Name,Source,Jump\nAna,Club,41\nBen,Club,38\nCleo,School,44\n"


def read_with_norms(workspace, header, cell):
    path = workspace.save(NORMS.format(header, cell), "norms.csv")
    return workspace.read(DATA, f"[profiles]\nnorms = '{path}'")


@pytest.mark.parametrize("header", ["Remarks", "n", "Reference"])
def test_an_annotation_selects_nobody(workspace, header):
    assert read_with_norms(workspace, header, "120").norms[0].athlete_indices.tolist() == [0, 1, 2]


def test_an_annotation_header_selects_athletes_if_the_data_has_that_column(workspace):
    assert read_with_norms(workspace, "Source", "Club").norms[0].athlete_indices.tolist() == [0, 1]
