"""What each kind of figure draws, against the table that `load_results` gives."""

import matplotlib
import numpy as np
import pytest
from matplotlib.text import Text
from sklearn.metrics import f1_score, roc_auc_score

from experiments import load_results
from experiments.reporting.build import build_report, sensitivity
from experiments.reporting.figures import drawing
from experiments.reporting.figures.effects import effects, key_name
from experiments.reporting.figures.ranks import critical_differences, rank_maps
from experiments.reporting.grid import Grid
from experiments.reporting.measures import measure
from experiments.reporting.pooling import pooled
from experiments.reporting.responses import Response, swept, swept_errors
from experiments.reporting.sections.ablation import ablation
from experiments.reporting.sections.per_label import by_label, per_label
from experiments.reporting.sections.times import run_times
from experiments.store.frames import read_sweeps
from mltoolkit import stats
from tests.lab import compute
from tests.problems import make

AP = "average_precision"
MEASURE = measure(AP)


@pytest.fixture(autouse=True)
def style():
    with matplotlib.rc_context(drawing.STYLE):
        yield


def run(folder, words, **options):
    """The results on a small file whose last label is rare, and their table for the one metric."""
    X, Y = make(60, 4, 4, seed=0)
    Y[8:, -1], Y[:8, -1] = 0, 1
    np.savez(folder / "small.npz", X=X, Y=Y)
    data = ["dataset=file", f"dataset.path={folder / 'small.npz'}", "split=kfold", "split.folds=2"]
    compute(folder, [*data, f"metrics=[{AP}]", *words.split()], **options)
    found = read_sweeps(folder, ["s"])
    return found, found.values[found.values["metric"] == AP].join(found.settings, on="setting")


def swept_keys(found):
    return pictures_of(effects(swept(Grid.of(pooled(found)), [AP]), [MEASURE], "effect"))


def pictures_of(sections):
    return [picture for section in sections for picture in section.parts]


def legend_of(picture):
    return [text.get_text() for text in picture.figure.legends[0].texts]


def lines(picture):
    return {line.get_gid(): line for line in picture.figure.axes[0].lines}


def test_one_key_gives_one_chart_for_all_algorithms_and_ranks_at_each_value(tmp_path, undrawn):
    sweep = "algorithm=lsdm,lift algorithm.betas=[0.02],[0.1],[0.5] algorithm.beta=0.5,0.02,0.1 seed=0,1"
    found, _ = run(tmp_path, sweep)
    table = load_results("s", tmp_path).query("metric == @AP")
    table["beta"] = table["algorithm.beta"].fillna(table["algorithm.betas"].str[0])
    expected = table.groupby(["algorithm", "beta"])["value"].agg(["mean", "std"])
    (picture,) = swept_keys(found)
    (axes,) = picture.figure.axes
    assert axes.get_xscale() == "log"
    for name, band in zip(["lsdm", "lift"], axes.collections, strict=True):
        mean, std = expected.loc[name].to_numpy().T
        assert lines(picture)[name].get_xydata() == pytest.approx(np.c_[[0.02, 0.1, 0.5], mean])
        edges = band.get_paths()[0].vertices
        assert np.unique(edges[edges[:, 0] == 0.1, 1]) == pytest.approx(mean[1] + std[1] * np.array([-1, 1]))
    assert picture.data["mean"].tolist() == pytest.approx([*expected.loc[["lsdm", "lift"], "mean"]])

    report = build_report(tmp_path, ["s"], all_files=True).parent
    assert (report / "figures" / f"effect_algorithm_beta_{AP}.pdf").exists()
    assert not [*report.glob("figures/ranks*"), *report.glob("tables/friedman*")]
    assert "Mean rank" not in (report / "tables" / f"{AP}.csv").read_text("utf-8")
    rows = (report / "tables" / "ranks_algorithm_beta.csv").read_text("utf-8").splitlines()[1:]
    ranks = expected["mean"].round(12).unstack().rank(ascending=False).loc["lsdm"]
    assert [float(row.split(",")[-2]) for row in rows] == ranks.tolist()


def test_an_unfinished_setting_is_a_gap_and_an_unswept_algorithm_a_level(tmp_path):
    def skip(setting, split):
        return split == 1 and setting.recipe["algorithm"].get("k") == 2

    found, table = run(tmp_path, "algorithm=mlknn,br algorithm.k=1,2,3", skip=skip)
    (picture,) = swept_keys(found)
    means = table.groupby("algorithm.k")["value"].mean()
    drawn = list(lines(picture).values())
    assert drawn[0].get_ydata() == pytest.approx([means[1], np.nan, means[3]], nan_ok=True)
    assert drawn[1].get_ydata()[0] == pytest.approx(table.query("algorithm == 'br'")["value"].mean())
    assert picture.figure.axes[0].get_xscale() == "linear"


def test_two_keys_give_a_heat_map(tmp_path):
    found, table = run(tmp_path, "algorithm=mlknn algorithm.k=9,1,3 protocol.noise=0,0.2")
    (picture,) = swept_keys(found)
    expected, (axes,) = table.pivot_table("value", "algorithm.k", "protocol.noise"), picture.figure.axes
    assert np.asarray(axes.images[0].get_array()) == pytest.approx(expected.to_numpy())
    assert [text.get_text() for text in axes.get_yticklabels()] == ["1", "3", "9"]
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("noise", "k")
    assert axes.images[0].colorbar.ax.get_ylabel() == MEASURE.title


def test_reconstruction_errors_are_drawn_against_lambda(tmp_path):
    found, _ = run(
        tmp_path, "algorithm=ldfm,mlknn algorithm.lam=0.1,1,10 algorithm.max_iter=1,2 algorithm.k=1,2"
    )
    grid = Grid.of(found)
    sections = effects(swept(grid, [AP]), [MEASURE], "effect", swept_errors(grid))
    (picture,) = next(each.parts for each in sections if each.title == "Effect of λ")
    assert picture.name == "effect_algorithm_lam_reconstruction"
    assert picture.figure.axes[0].get_xlabel() == "λ"
    assert sorted(legend_of(picture)) == ["logical", "mean", "predicted", "test"]
    means = load_results("s", tmp_path).pivot_table("value", "algorithm.lam", "metric")
    for kind, line in lines(picture).items():
        assert line.get_xydata() == pytest.approx(np.c_[means.index, means[f"reconstruction_{kind}"]])


def test_a_legend_lists_only_what_is_drawn_and_no_two_entries_look_alike():
    means = {f"a{i}": i / 20 for i in range(20)} | {"unfinished": np.nan}
    responses = [
        Response("d", name, ("k",), {(k,): {AP: (means[name], 0)} for k in (1, 2)}) for name in means
    ]
    (picture,) = pictures_of(effects(responses, [MEASURE], "effect"))
    assert legend_of(picture) == [*means][:-1]
    assert len({str(drawing.line(i)) for i in range(20)}) == 20


def test_a_legend_keeps_a_line_that_the_last_panel_lacks():
    means = {("first", "a"): 0.5, ("first", "b"): 0.6, ("last", "a"): 0.5, ("last", "b"): np.nan}
    responses = [Response(*at, ("k",), {(k,): {AP: (means[at], 0)} for k in (1, 2)}) for at in means]
    (picture,) = pictures_of(effects(responses, [MEASURE], "effect"))
    assert legend_of(picture) == ["a", "b"]


@pytest.mark.parametrize(
    ("key", "shown"),
    [("lam", "λ"), ("betas", "β"), ("estimator__beta", "estimator__β"), ("slam", "slam"), ("k", "k")],
)
def test_parameters_are_shown_as_their_symbols(key, shown):
    assert key_name(f"algorithm.{key}") == shown


def test_more_keys_give_the_effect_of_each(tmp_path):
    sweep = "algorithm=mlknn algorithm.k=1,5 protocol.noise=0,0.2 dataset.scaling=minmax,none"
    found, table = run(tmp_path, sweep)
    pictures = swept_keys(found)
    for picture, key in zip(pictures, ["algorithm.k", "protocol.noise", "dataset.scaling"], strict=True):
        (line,) = lines(picture).values()
        assert picture.name == f"effect_{key.replace('.', '_')}_{AP}"
        assert line.get_ydata() == pytest.approx(table.groupby(key)["value"].mean().to_numpy())


def test_an_effect_is_averaged_over_the_same_combinations_at_every_value():
    points = {(1, "a"): 0.1, (2, "a"): 0.2, (1, "b"): 0.9, (1, "c"): 0.8, (2, "c"): np.nan}
    response = Response("d", "x", ("k", "other"), {at: {AP: (mean, 0)} for at, mean in points.items()})
    assert response.along("k", AP) == {1: (0.1, 0), 2: (0.2, 0)}


def test_a_classifiers_sensitivity_is_drawn_like_a_sweep(tmp_path):
    _, table = run(tmp_path, "algorithm=mlknn algorithm.k=1,3,9")
    (inner := tmp_path / "inner").mkdir()
    found, _ = run(inner, "algorithm=mlknn protocol=sensitivity protocol.grid={k:[1,3,9]}")
    (picture,) = pictures_of(sensitivity(Grid.of(found), ""))
    expected = table.groupby("algorithm.k")["value"].mean().reset_index()
    assert picture.figure.axes[0].lines[0].get_xydata() == pytest.approx(expected.to_numpy(float))


@pytest.fixture(scope="module")
def variants(tmp_path_factory):
    folder = tmp_path_factory.mktemp("variants")
    return folder, *run(folder, "algorithm=lsdm,lsdm_distances,lsdm_beta_0.2,br")


def test_variants_are_set_against_the_control(variants):
    _, found, table = variants
    grid, splits = Grid.of(found), table.pivot_table("value", "split", "algorithm")
    expected = [(splits[name] - splits["lsdm"]).mean() for name in ("lsdm_distances", "lsdm_beta_0.2")]
    shown, picture = ablation(grid, [MEASURE], "lsdm", "")
    assert [float(row[1].split()[0]) for row in shown.rows] == pytest.approx(expected, abs=5e-5)
    assert lines(picture)["mean"].get_xdata() == pytest.approx(expected)
    dots = [x for dots in picture.figure.axes[0].collections for x, _ in dots.get_offsets()]
    assert sorted(dots) == pytest.approx(sorted(expected))
    assert ablation(grid, [MEASURE], "br", "") == []


def test_each_label_has_the_auc_and_f1_of_its_stored_scores(variants):
    _, found, _ = variants
    splits = list(found.scores(found.settings.index[0]))
    auc = np.mean([roc_auc_score(each.labels, each.scores, average=None) for each in splits], axis=0)
    f1 = np.mean([f1_score(each.labels, each.scores > 0, average=None) for each in splits], axis=0)
    share = np.concatenate([each.labels for each in splits]).mean(axis=0)
    ours = per_label(Grid.of(found)).query("algorithm == 'lsdm'")
    assert ours[["frequency", "auc", "f1"]].to_numpy() == pytest.approx(np.c_[share, auc, f1])
    table, _, picture, _ = by_label(Grid.of(found), "")
    rare = share < np.median(share)
    assert [float(row[1]) for row in table.rows] == pytest.approx(
        [auc[~rare].mean(), auc[rare].mean()], abs=5e-5
    )
    expected = [(100 * each, auc[share == each].mean()) for each in np.unique(share)]
    assert picture.figure.axes[0].lines[0].get_xydata() == pytest.approx(np.array(expected))


def test_the_run_times_are_the_tables(tmp_path):
    found, _ = run(tmp_path, "algorithm=mlknn protocol=tuning protocol.grid={k:[1,3]}")
    (table,) = run_times(Grid.of(found), "")
    means = found.values.groupby("metric")["value"].mean()[["tuning_seconds", "fit_seconds", "score_seconds"]]
    assert [row[0] for row in table.rows] == ["small, tuning", "small, fit", "small, scoring"]
    assert [float(row[1]) for row in table.rows] == pytest.approx(means.tolist(), rel=0.01, abs=1e-4)
    assert "is not timed" in table.caption
    found.details(found.settings.index[0]).at[0, "code_parts"].clear()
    assert "includes loading" in run_times(Grid.of(found), "")[0].caption


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        ([0.01, 0.1, 1], "log"),
        ([0, 0.01, 0.1, 1], "symlog"),
        ([1, 20, 40, 60], "linear"),
        ([-1, 1, 10, 100], "linear"),
    ],
)
def test_the_scale_suits_the_values_and_hides_none(values, scale):
    _, (axes,) = drawing.panels(1, 1, 2)
    drawing.numeric_x(axes, values, 4)
    assert axes.get_xscale() == scale
    assert axes.get_xlim()[0] < values[0] < values[-1] < axes.get_xlim()[1]


def test_sixteen_methods_with_awkward_names_fit_a_page_at_seven_points():
    names, rng = [f"_$x^{{{i}$ with a long name (k={i})" for i in range(16)], np.random.default_rng(0)
    responses = [
        Response(dataset, name, ("k",), {(k,): {AP: (rng.random(), 0.1)} for k in (1, 2)})
        for dataset in "abc"
        for name in names
    ]
    table = rng.random((12, 16))
    pictures = [
        *pictures_of(effects(responses, [MEASURE], "effect")),
        *critical_differences("cd", "", {MEASURE: stats.nemenyi(table)}, names),
        *rank_maps({MEASURE: table.argsort() + 1.0}, [f"set {i}" for i in range(12)], names, ""),
    ]
    for picture in pictures:
        picture.figure.draw_without_rendering()
        box, texts = picture.figure.get_tightbbox(), picture.figure.findobj(Text)
        assert box.width <= 345 / 72.27
        assert box.height <= 7.2
        assert min(text.get_fontsize() for text in texts) >= 7
        shown = " ".join(text.get_text().replace("\n", " ") for text in texts)
        assert all(name in shown for name in names)
