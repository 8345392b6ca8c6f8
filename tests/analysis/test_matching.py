import numpy as np
import pandas as pd
import pytest
from scipy import stats

from earmark_analysis.analyses import find_analysis
from earmark_analysis.report.render import write_report
from earmark_analysis.stats.screening import Decision
from tests.analysis.rating_data import ratings, text_of

TRUTH = np.linspace(-6, 6, 12)


@pytest.fixture
def answers():
    return ratings(np.random.default_rng(0), TRUTH, 20, bias=0.3)


def test_planted_gains_are_recovered_with_students_interval(answers, tmp_path):
    write_report(find_analysis("matching")(answers), tmp_path)
    gains = pd.read_csv(tmp_path / "tables/gains.csv")
    assert list(gains)[:5] == ["clip", "n", "gain_db", "low", "high"]
    np.testing.assert_allclose(gains["gain_db"], TRUTH, atol=0.7)
    interval = stats.ttest_1samp(answers.loc[answers["clip"] == "c000", "value"], 0).confidence_interval()
    assert gains.loc[0, ["low", "high"]].tolist() == pytest.approx(list(interval))


def test_an_excluded_listener_moves_no_gain(answers):
    wild = answers[answers["listener"] == "L000"].assign(listener="wild", value=12.0)
    report = find_analysis("matching")(
        pd.concat([answers, wild]), decisions={"wild": Decision(False, "Did not listen")}
    )
    pd.testing.assert_frame_equal(report.tables["gains"], find_analysis("matching")(answers).tables["gains"])
    both = report.tables["with_and_without"]
    assert (both["everyone"] > both["kept"]).all()


def test_one_listener_gives_gains_without_intervals(answers):
    report = find_analysis("matching")(answers[answers["listener"] == "L000"])
    assert report.tables["gains"][["low", "high"]].isna().all(axis=None)
    assert "no interval: 12 clips" in text_of(report)
