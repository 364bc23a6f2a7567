import numpy as np
import pandas as pd
import pytest

from swarmdx.errors import InputError

NO_MEASUREMENTS = {
    "PatientID": lambda rng: rng.choice(10**6, 200, replace=False),
    "MRN": lambda rng: rng.choice(10**6, 200, replace=False),
    "住院号": lambda rng: rng.choice(10**6, 200, replace=False),
    "lfd": lambda rng: np.arange(200),
    "shuffled": lambda rng: rng.permutation(200) + 1000,
    "kennung": lambda rng: [f"P-{number:04}" for number in range(200)],
    "padded": lambda rng: [f"{number:06}" for number in rng.choice(10**6, 200)],
    "insurance": lambda rng: rng.integers(10**9, 10**10, 200),
    "seen": lambda rng: pd.date_range("2020-01-01", periods=200),
    "typed": lambda rng: pd.date_range("2020-01-01", periods=200).strftime("%d %b %Y"),
    "compact": lambda rng: pd.date_range("2020-01-01", periods=200, freq="3D").strftime("%Y%m%d").astype(int),
    "visit date": lambda rng: rng.integers(43000, 45000, 200),
    "history": lambda rng: [f"felt unwell for {days} days" for days in range(200)],
    "bp": lambda rng: [f"{high}/{low}" for high, low in rng.integers([100, 60], [180, 100], (200, 2))],
    "ward": lambda rng: "A",
    "unused": lambda rng: None,
}
MEASUREMENTS = {
    "platelets": lambda rng: rng.integers(150_000, 450_000, 200),
    "birth weight": lambda rng: rng.integers(2000, 4500, 200),
    "viral load": lambda rng: np.ceil(rng.lognormal(9, 3, 200)),
    "number of pregnancies": lambda rng: rng.poisson(4, 200),
    "NO": lambda rng: rng.integers(5, 90, 200),
    "ID1": lambda rng: rng.integers(0, 5000, 200),
    "patient age": lambda rng: np.sort(rng.integers(18, 90, 200)),
    "site id": lambda rng: rng.integers(1, 5, 200),
    "lab": lambda rng: rng.choice(["north", "south"], 200),
    "pack years": lambda rng: rng.integers(20, 40, 200) * (rng.random(200) < 0.95),
    "calcium": lambda rng: rng.integers(100, 400, 200) * (rng.random(200) < 0.5),
    "creatinine": lambda rng: np.append(rng.normal(1, 0.15, 199), 14),
    "oldest": lambda rng: np.append(rng.integers(20, 80, 199), 99),
    "triglycerides": lambda rng: np.append(rng.lognormal(5, 0.6, 199).clip(max=800).round(), 999),
    "change": lambda rng: rng.integers(-1, 20, 200),
    "tendency": lambda rng: rng.integers(-1, 2, 200),
    "cytology": lambda rng: rng.choice([1, 2, 3, 5, 9], 200),
    "troponin": lambda rng: np.append(rng.choice([0.01, 0.01, 0.02], 198), [9.5, 25]),
    "pressure support": lambda rng: rng.integers(3, 20, 200) * (rng.random(200) < 0.5),
    "age in months": lambda rng: rng.integers(1, 200, 200),
}


@pytest.mark.parametrize("name", NO_MEASUREMENTS)
def test_what_is_no_measurement_is_left_out(clinic, load, rng, name):
    assert list(load(clinic.assign(**{name: NO_MEASUREMENTS[name](rng)})).left_out) == [name]


@pytest.mark.parametrize("name", MEASUREMENTS)
def test_real_measurements_are_untouched(clinic, load, rng, name):
    clinic.insert(0, name, MEASUREMENTS[name](rng))
    dataset = load(clinic)
    assert dataset.left_out == {}
    assert not np.isnan(dataset.X).any()


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        ("glucose", [0]),
        ("glucose", [999, 998]),
        ("glucose", [-1]),
        ("glucose", [-99, 9999]),
        ("age", [65500, 455]),
        ("glucose", [123456]),
    ],
)
def test_what_is_plainly_no_value_counts_as_missing(clinic, load, name, codes):
    clinic.loc[: len(codes) - 1, name] = codes
    dataset = load(clinic)
    assert np.isnan(dataset.X).sum() == np.isnan(dataset.X[: len(codes)]).sum() == len(codes)
    assert all(str(code) in dataset.warnings[0] for code in codes)
    assert not np.isnan(load(clinic, allow=name).X).any()


def test_a_nine_among_yes_and_no_is_missing(clinic, load, rng):
    clinic["smoker"] = rng.choice([0, 1, 9], 200)
    np.testing.assert_array_equal(np.isnan(load(clinic).X[:, -1]), clinic.smoker == 9)


def test_allow_brings_a_column_back(clinic, load):
    assert "dose" in load(clinic.assign(dose=np.arange(200)), allow="dose").schema.names


def test_a_category_is_one_column_under_its_own_name(clinic, load, rng):
    clinic["chest pain"] = rng.choice(["None", "atypical", "typical", "other"], 200)
    assert load(clinic).schema.columns[-1].levels == ("atypical", "None", "other", "typical")


def test_tick_marks_are_yes_and_blanks_no(clinic, load):
    ticks = np.resize(["x", "", ""], 200)
    np.testing.assert_array_equal(load(clinic.assign(fever=ticks)).X[:, -1], ticks == "x")


def test_censoring_is_reported(clinic, load):
    clinic["glucose"] = ["<0.01", ">200", *clinic.glucose[2:]]
    dataset = load(clinic)
    assert dataset.X[:2, 2].tolist() == [0.01, 200]
    assert "read as their limit" in dataset.warnings[0]


LEAKS = {
    "copy": lambda ill, rng: np.where(ill, "case", "control"),
    "copy with slips": lambda ill, rng: ill ^ (np.arange(200) < 3),
    "stage": lambda ill, rng: ill * rng.integers(1, 5, 200),
    "codes out of order": lambda ill, rng: 2 * rng.integers(1, 5, 200) + ill,
    "many codes": lambda ill, rng: 2 * rng.integers(1, 18, 200) + ill,
    "tumour size": lambda ill, rng: ill * rng.uniform(1, 9, 200),
    "blurred": lambda ill, rng: ill + rng.normal(0, 0.05, 200),
    "only cases": lambda ill, rng: np.where(ill, rng.normal(50, 9, 200), np.nan),
    "most cases": lambda ill, rng: np.where(ill & (rng.random(200) < 0.7), rng.normal(50, 9, 200), np.nan),
    "only controls": lambda ill, rng: np.where(ill, None, rng.choice(["home", "ward"], 200)),
    "coded blank": lambda ill, rng: np.where(ill, rng.normal(50, 9, 200), 999),
    "ticked": lambda ill, rng: np.where(ill, "x", ""),
}


@pytest.mark.parametrize("name", LEAKS)
def test_a_leak_stops_the_run_until_dropped_or_allowed(clinic, load, rng, name):
    clinic[name] = LEAKS[name]((clinic.ill == "yes").to_numpy(), rng)
    with pytest.raises(InputError, match=f"'{name}'.*--drop.*--allow"):
        load(clinic)
    assert name in load(clinic, drop=name).left_out
    assert name in " ".join(load(clinic, allow=name).warnings)


@pytest.mark.parametrize("seed", range(10))
def test_strong_honest_markers_are_no_leak(clinic, load, seed):
    rng, ill = np.random.default_rng(seed), clinic.ill == "yes"
    clinic["marker"] = rng.normal(3 * ill)  # AUC 0.98
    clinic["test"] = ill ^ (rng.random(200) < 0.08)
    clinic["ordered more often"] = np.where(rng.random(200) < 0.3 + 0.5 * ill, rng.normal(size=200), np.nan)
    assert load(clinic).X.shape == (200, 6)


def test_a_column_that_names_one_of_several_classes_is_a_leak(clinic, load, rng):
    stage = rng.integers(0, 4, 200)
    with pytest.raises(InputError, match="'cancer' tells one class"):
        load(clinic.assign(ill=stage, cancer=stage > 0))


def test_diagnosis_codes_are_a_category_and_no_id(clinic, load, rng):
    dataset = load(clinic.assign(icd=rng.choice([f"I{code}" for code in range(10, 40)], 200)))
    assert (dataset.left_out, dataset.groups) == ({}, None)


def test_wide_noise_has_no_leak_by_chance(load, rng):
    noise = np.hstack([rng.normal(size=(20, 3000)), rng.integers(0, 3, (20, 3000))])
    noise[:, 0] = np.arange(20) + 0.5  # separates the classes, as one column in 100,000 would
    assert load(pd.DataFrame(noise).assign(ill=np.arange(20) >= 10)).X.shape == (20, 6000)


def test_a_patients_own_visits_do_not_make_a_leak(load, rng):
    patients = pd.DataFrame({"patient": range(14), "height": rng.normal(170, 9, 14), "ill": [0, 1] * 7})
    visits = patients.loc[patients.index.repeat(30)].assign(pulse=rng.normal(70, 9, 420))
    assert load(visits).schema.names == ("height", "pulse")


@pytest.mark.parametrize(
    ("name", "ids", "options"),
    [
        ("patient_id", np.repeat(np.arange(50), 4), {}),
        ("patient_id", np.repeat(np.arange(50), 4), {"drop": "patient_id"}),
        ("akte", np.repeat(np.arange(1, 51), 4), {}),
        ("akte", np.repeat([f"K{number}" for number in range(50)], 4), {}),
        ("Name", np.repeat([f"{first} {last}" for first in "ABCDE" for last in "FGHIJKLMOP"], 4), {}),
        ("ID", [cell for number in range(50) for cell in (number, None, None, None)], {}),
        ("family", np.repeat(np.arange(50) * 1.5, 4), {"group": "family"}),
    ],
)
def test_a_repeating_id_groups_the_rows(clinic, load, name, ids, options):
    clinic.insert(0, name, ids)
    dataset = load(clinic.assign(visit_id=np.arange(200)), **options)
    assert dataset.group_column == name
    assert dataset.groups.tolist() == np.repeat(np.arange(50), 4).tolist()
    assert name not in dataset.schema.names


def test_a_patient_id_in_a_frames_index_groups_the_rows(clinic, load):
    clinic.index = pd.Index(np.arange(200) // 2, name="patient_id")
    assert len(set(load(clinic).groups)) == 100


def test_copied_rows_stay_together(load, rng):
    originals = pd.DataFrame(rng.integers(0, 6, (300, 8))).assign(ill=rng.random(300) < 0.5)
    source = rng.permutation(np.repeat(np.arange(300), rng.integers(3, 5, 300)))
    groups = load(originals.iloc[source]).groups
    assert len(set(groups)) == len(set(zip(source, groups, strict=True))) == 300


def test_a_few_symptoms_repeat_naturally(load, rng):
    ill = rng.random(400) < 0.5
    symptoms = pd.DataFrame(rng.random((400, 3)) < 0.2 + 0.6 * ill[:, None]).assign(ill=ill)
    assert load(symptoms).groups is None


def test_warnings_hold_no_id_or_footnote(clinic, load, save):
    clinic.insert(0, "patient", np.repeat([f"SECRET{number}" for number in range(100)], 2))
    dataset = load(save(clinic.to_csv(index=False) + "* SECRET7 moved away"))
    assert len(dataset.warnings) == 2
    assert "SECRET" not in str([dataset.warnings, dataset.left_out, dataset.schema])
