"""The descriptor report finds what was planted, and its statistics equal SciPy's."""

import numpy as np
import pandas as pd
import pytest
import soundfile
from click.testing import CliRunner
from matplotlib.figure import Figure
from scipy import stats
from statsmodels.stats.multitest import multipletests

from earmark.cli import main
from earmark_analysis.descriptors.erb import BANDS
from earmark_analysis.descriptors.reporting import measures
from earmark_analysis.descriptors.reporting.inputs import read_inputs
from earmark_analysis.descriptors.reporting.report import descriptor_report
from earmark_analysis.errors import InputError
from earmark_analysis.report.layout import plots
from tests.analysis.signals import RATE, pluck

NAMES = [f"notes/{number}.wav" for number in range(30)]


def random_table(columns, rows=30, seed=0):
    values = pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, len(columns))), columns=columns)
    return pd.concat([pd.Series(NAMES[:rows], name="clip"), values], axis=1)


def drawn(report):
    for plot in plots(report):
        plot.draw(Figure())
    return [plot.name for plot in plots(report)]


def test_correlations_equal_scipys_with_gaps():
    values, targets = (random_table(list(names), seed=len(names)).drop(columns="clip") for names in ("abc", "xy"))
    values["a"] += targets["x"]
    values.loc[:4, "b"] = targets.loc[3:7, "y"] = np.nan
    table = measures.correlations(values, targets)
    for row in table.itertuples():
        x, y = pd.concat([values[row.descriptor], targets[row.target]], axis=1).dropna().T.to_numpy()
        test = stats.pearsonr(x, y)
        expected = len(x), test.statistic, *test.confidence_interval(), test.pvalue, stats.spearmanr(x, y).statistic
        assert (row.n, row.r, row.low, row.high, row.p, row.rho) == pytest.approx(expected)
    assert table["p_holm"].to_numpy() == pytest.approx(multipletests(table["p"], method="holm")[1])


def test_separation_is_kruskals_h_as_an_effect():
    values = random_table(["a"]).drop(columns="clip").round(1)
    classes = pd.Series(list("xyz") * 10)
    h = stats.kruskal(*(part for _, part in values["a"].groupby(classes))).statistic
    assert measures.separation(values, classes)["eta_squared"].item() == pytest.approx((h - 2) / 27)


def test_planted_links_are_found_and_no_others():
    table = random_table([f"d{number}" for number in range(40)])
    kinds = np.repeat(["real", "synthetic"], 15)
    table["d7"] += 6 * (kinds == "real")
    jitter = np.random.default_rng(1).normal(0, 0.3, (3, 30))
    short = [str(number) for number in range(30)]  # other tables may name a clip by its stem
    clips = pd.DataFrame({"clip": short, "simulated_x": list("ab") * 15, "kind": kinds})
    ratings = pd.concat(
        pd.DataFrame({"question": question, "clip": short, "value": value})
        for question, value in (("bright", table["d3"] + jitter[0]), ("odd", jitter[1]), ("flat", 1.0))
    )
    space = pd.DataFrame({"clip": NAMES, "dim1": -table["d9"] + jitter[2], "dim2": jitter[0], "dim3": np.nan})
    report = descriptor_report(table, clips=clips[::-1], ratings=ratings[::-1], space=space[::-1])

    assert report.tables["descriptors"] is table
    assert report.record["attribute"] == "kind"
    assert report.tables["separation"]["descriptor"][0] == "d7"
    for key, expected in (("rating_correlations", ["bright", "d3"]), ("space_correlations", ["dim1", "d9"])):
        assert report.tables[key].query("p_holm < 0.05").iloc[:, :2].to_numpy().tolist() == [expected]
    assert report.tables["rating_correlations"].query("question == 'flat'")["r"].isna().all()
    assert drawn(report) == ["histograms", "map-kind", "rating_correlations", "space_correlations"]


def test_erb_curves_by_piano_and_pitch_and_maps_by_register():
    table = random_table(BANDS)
    table.loc[15:, BANDS] += 10
    notes = [f"{letter}{octave}" for octave in range(2, 7) for letter in ("C", "F#", "Bb")] * 2
    clips = pd.DataFrame({"clip": NAMES, "note": notes, "Piano": np.repeat(["斯坦威", "$upright$"], 15)})
    report = descriptor_report(table, clips=clips)
    curves = report.tables["erb_curves"].groupby("class")["level"].mean()
    assert curves["$upright$"] - curves["斯坦威"] == pytest.approx(10, abs=0.2)
    assert report.tables["erb_by_pitch"]["midi"].tolist()[:4] == [36, 42, 46, 48]
    assert report.tables["register_maps"]["register"].value_counts().to_dict() == {"middle": 12, "high": 12, "low": 6}
    assert {"erb-curves", "erb-by-pitch", "map-Piano", "register-maps"} <= set(drawn(report))
    first = report.tables["maps"].groupby("Piano")["pc1"].agg(["min", "max"])
    assert first["min"].max() > first["max"].min()


def test_segments_take_their_recordings_attributes_and_count_once_in_a_correlation():
    table = random_table(["a", "b"]).assign(recording=np.repeat(list("uvwxyz"), 5), start=0.0, end=1.0)
    table["clip"] = table["recording"] + "#" + table.index.astype(str)
    means = table.groupby("recording")["a"].mean()
    report = descriptor_report(
        table,
        clips=pd.DataFrame({"clip": list("uvwxyz"), "kind": list("pppqqq")}),
        ratings=pd.DataFrame({"clip": means.index, "value": means.to_numpy()}),
    )
    assert report.tables["maps"]["kind"].tolist() == ["p"] * 15 + ["q"] * 15
    assert report.tables["rating_correlations"].loc[0, ["descriptor", "n", "r"]].tolist() == ["a", 6, pytest.approx(1)]


@pytest.mark.parametrize("rows", [1, 2, 4])
def test_very_few_clips_still_give_a_report(rows):
    table = random_table(BANDS, rows)
    clips = pd.DataFrame({"clip": ["0", "elsewhere"], "kind": ["a", ""]})
    report = descriptor_report(table, clips=clips, attribute="kind", ratings=clips.assign(value=[1, 2])[: rows - 1])
    assert "erb-curves" in drawn(report)
    assert "rating_correlations" not in report.tables


def test_mistakes_name_their_remedy():
    with pytest.raises(InputError, match=r"no attribute “colour”\. Choose among “kind”"):
        descriptor_report(random_table(["a"]), clips=pd.DataFrame({"clip": NAMES, "kind": "x"}), attribute="colour")
    with pytest.raises(InputError, match="No clip has descriptors"):
        descriptor_report(random_table(["a"]).assign(a=np.nan))


@pytest.mark.parametrize(
    ("row", "message"), [(",a,1", "line 2.*question"), ("bright,a,about 1", "line 2: “about 1”"), ("bright,,1", "clip")]
)
def test_a_bad_cell_of_the_ratings_is_named(tmp_path, row, message):
    (tmp_path / "ratings.csv").write_text(f"question,clip,value\n{row}\nbright,b,n/a\n")
    with pytest.raises(InputError, match=message):
        read_inputs(ratings=tmp_path / "ratings.csv")


def test_the_command_writes_the_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "audio").mkdir()
    for number in range(8):
        soundfile.write(f"audio/{number}.flac", pluck(200 + 30 * number, 0.4, decay=2 + 20 * (number % 2)), RATE)
    soundfile.write("audio/silent.flac", np.zeros(RATE), RATE)
    (tmp_path / "clips.csv").write_text("clip;touch\n" + "".join(f"{n};{'ab'[n % 2]}\n" for n in range(8)))
    (tmp_path / "means.csv").write_text("Clip;Mean\n" + "".join(f"{n}.flac;{n},5\n" for n in range(8)))
    arguments = "features audio --jobs 1 --no-cache --out out.csv --clips clips.csv --ratings means.csv --report report"
    assert CliRunner().invoke(main, arguments.split(), catch_exceptions=False).exit_code == 0
    pd.testing.assert_frame_equal(pd.read_csv("report/tables/descriptors.csv"), pd.read_csv("out.csv"))
    links = pd.read_csv("report/tables/rating_correlations.csv").set_index("descriptor")
    assert links.loc["f0_median", "r"] == pytest.approx(1, abs=1e-4)
    assert "silent.flac" in (tmp_path / "report/report.html").read_text(encoding="utf-8")
