import pytest
from factories import make_squad_frame

import reporter


def test_clusters_are_found_only_where_planted():
    spec = {"pca": {"components": 2}}
    assert (
        sum("athlete_types" in reporter.analyse(make_squad_frame(40, seed=seed), spec).tables for seed in range(60))
        <= 2
    )
    frame = make_squad_frame(45)
    frame.iloc[:20, [1, 3, 5]] += 70
    frame.iloc[20:35, [2, 4, 6]] += 70
    assert reporter.analyse(frame, spec).tables["athlete_types"].type.tolist() == [1] * 20 + [2] * 15 + [3] * 10


@pytest.mark.parametrize("athlete_count", [30, 1200])
def test_neighbours_match_exhaustive_search(athlete_count):
    tables = reporter.analyse(make_squad_frame(athlete_count), {"pca": {"components": 2}}).tables
    coord = tables["pca_athlete_coord"]
    for athlete in coord.index[:10]:
        distances = ((coord - coord.loc[athlete]) ** 2).sum(axis=1).drop(athlete)
        assert tables["similar_athletes"].loc[athlete].tolist() == list(distances.nsmallest(3).index)
