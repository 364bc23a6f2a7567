import numpy as np
import pytest

from swarmdx.errors import InputError


def relabel(clinic, no, yes):
    return clinic.assign(ill=clinic.ill.map({"no": no, "yes": yes}))


@pytest.mark.parametrize(
    ("no", "yes"), [(0, 1), (0.0, 1.0), (False, True), ("N", "Y"), ("FALSE", "TRUE"), ("否", "是")]
)
def test_yes_and_no_need_no_flag(clinic, load, no, yes):
    np.testing.assert_array_equal(load(relabel(clinic, no, yes)).y, clinic.ill == "yes")


@pytest.mark.parametrize(("no", "yes"), [(1, 2), (2, 4), ("B", "M"), ("N", "T"), ("-", "+")])
def test_any_other_pair_is_listed_and_not_guessed(clinic, load, no, yes):
    table, count = relabel(clinic, no, yes), (clinic.ill == "yes").sum()
    with pytest.raises(InputError, match=rf"\({200 - count}\) and .*\({count}\).*--positive"):
        load(table)
    assert load(table, positive=yes).classes == load(table, negative=no).classes == (str(no), str(yes))


def test_labels_merge_and_may_hold_commas(clinic, load):
    clinic["ill"] = np.resize(["none", "mild, early", "severe", "unclear"], 200)
    assert load(clinic).classes == ("mild, early", "none", "severe", "unclear")
    merged = load(clinic, positive="mild, early,SEVERE")
    assert merged.classes == ("none or unclear", "mild, early or severe")
    assert "count as negative: 'none' (50) and 'unclear' (50)" in merged.warnings[0]
    assert len(load(clinic, positive="severe", negative="none").y) == 100


def test_rows_without_an_outcome_are_counted_and_are_not_controls(clinic, load):
    clinic.loc[[0, 5, 9, 11], "ill"] = [None, "?", "pending", "-"]
    dataset = load(clinic, positive="yes")
    assert (dataset.rows_without_outcome, dataset.rows[:5].tolist()) == (4, [2, 3, 4, 5, 7])
    assert "4 rows with no outcome" in dataset.warnings[0]


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (["yes"] * 3 + ["no"] * 197, {}, r"at least 10 rows.*'yes' \(3\)"),
        (["no"] * 200, {}, "only one class, 'no'"),
        ([None] * 200, {}, "no values"),
        (range(200), {}, "200 different values"),
        (["a", "b"] * 100, {"positive": "c"}, "no label 'c'"),
        (["a", "b"] * 100, {"positive": "a,b"}, "one class"),
        (["yes", "no"] * 100, {"target": "il"}, "Did you mean 'ill'"),
        (["yes", "no"] * 100, {"keep": "ill"}, "--target and --keep"),
    ],
)
def test_an_unusable_outcome_gets_the_fix(clinic, load, labels, options, message):
    with pytest.raises(InputError, match=message):
        load(clinic.assign(ill=labels), **options)


def test_columns_go_by_name_before_number(clinic, load):
    table = clinic.rename(columns={"glucose": "1", "age": "age, years"})
    assert load(table, target=4, keep="1,age, years,2").keep == (2, 0, 1)
