"""A methods paragraph ready to paste, and the TRIPOD+AI items that software can draft."""

import pandas as pd

from swarmdx.report.data_section import flow, sample_size
from swarmdx.report.document import Details, Section, Table
from swarmdx.report.summary import Results, measure_cell
from swarmdx.report.wording import percent
from swarmdx.tables.words import counted, listing

FOLD_INTERVALS = (
    "AUC, accuracy, sensitivity, specificity, Youden's index and the Brier score are means over the outer "
    "folds, with Nadeau and Bengio's corrected 95% intervals (on the logit scale, except for Youden's "
    "index). PPV, NPV, F1 and calibration were pooled within each repeat and averaged, with approximate "
    "intervals from a bootstrap of patients. Where Wilson's interval for a proportion was wider, it was "
    "used instead."
)
FOR_THE_AUTHOR = "For the author."


def methods_section(results: Results) -> Section:
    """The paragraph, then the checklist folded away."""
    frame = pd.DataFrame(_tripod(results), columns=["Item", "Topic", "Draft"])
    caption = "Drafts for TRIPOD+AI (Collins et al., BMJ 2024). They do not make a paper compliant."
    checklist = Details("TRIPOD+AI items", [Table("tripod", caption, frame, prose=True)])
    return Section("Methods", [*_paragraphs(results), provenance(results), checklist])


def design(results: Results) -> str:
    """How the folds were made."""
    plan, data = results["validation"], results["data"]
    grouped = ", grouped so that related rows were never separated" if data["patients"] < data["rows"] else ""
    return (
        f"stratified {plan['folds']}-fold cross-validation with {counted(plan['repeats'], 'repeat')}{grouped}"
    )


def provenance(results: Results) -> str:
    """What is needed to get the same numbers again."""
    software = listing([f"{name} {version}" for name, version in results["versions"].items()])
    return (
        f"The analysis used {software}, with seed {results['validation']['seed']}. "
        f"The SHA-256 hash of the data as read is {results['data']['digest']}."
    )


def _paragraphs(results: Results) -> list[str]:
    model = [flow(results["data"]), results["model"]["description"], *results["approximations"]]
    baselines = (
        "Penalised logistic regression, an untuned SVM and a random forest were run on the same folds and "
        "rows."
    )
    return [" ".join(model), f"{_validation(results)} {baselines} {FOLD_INTERVALS}"]


def _validation(results: Results) -> str:
    return (
        f"Performance was estimated by internal, nested validation: {design(results)}. Every step, from "
        "imputation to calibration, was redone within each outer training set. The final model is the same "
        "procedure fitted to all rows."
    )


def _tripod(results: Results) -> list[tuple[str, str, str]]:
    data, model = results["data"], results["model"]
    offered, used = len(data["features"]), len(model["features"])
    missing = (
        f"{percent(data['missing_share'])} of predictor values were missing; they were imputed within each "
        "fold."
    )
    imbalance = (
        "Training rows were undersampled." if model["undersample"] else "No rows were resampled for balance."
    )
    subgroups = "See Subgroups." if results["subgroups"] else "No subgroups were analysed (see --subgroups)."
    return [
        ("1 to 6", "Title, abstract, aims, data source, setting, eligibility", FOR_THE_AUTHOR),
        (
            "7",
            "Data preparation",
            f"{counted(len(data['left_out']), 'column')} left out. See Patients and data.",
        ),
        ("8", "Outcome: definition, assessors, blinding", FOR_THE_AUTHOR),
        ("9a", "Choice of predictors", f"{offered:,} were offered, and the final model uses {used:,}."),
        ("9b, 9c", "Predictors: definitions, assessors", FOR_THE_AUTHOR),
        ("10", "Sample size", sample_size(results)),
        ("11", "Missing data", missing if data["missing_share"] else "No predictor value was missing."),
        ("12", "Analysis", f"{_validation(results)} See Methods."),
        ("13", "Class imbalance", imbalance),
        ("14", "Fairness", FOR_THE_AUTHOR),
        ("15", "Output and threshold", _output(model)),
        (
            "16 to 19",
            "Differences in evaluation data, ethics, funding, open science, involvement",
            FOR_THE_AUTHOR,
        ),
        ("20, 21", "Participants and counts", flow(data)),
        ("22", "The full model", "model.swarmdx holds it. That file contains patients' measurements."),
        ("23", "Performance", f"AUC {measure_cell(results['metrics'], 'auc')}. See Performance. {subgroups}"),
        (
            "24",
            "Updating",
            f"Shifted to a prevalence of {percent(model['prevalence'])}."
            if model["prevalence"]
            else "The model was not updated.",
        ),
        ("25, 26", "Interpretation and limitations", FOR_THE_AUTHOR),
        (
            "27a",
            "Unusable inputs",
            (
                "Blank values are imputed. Rows with these, unseen categories or values outside the "
                "training range get a note."
            ),
        ),
        ("27b, 27c", "Users and next steps", FOR_THE_AUTHOR),
    ]


def _output(model: Results) -> str:
    if model["threshold"] is None:
        return "A probability for each class, and the class chosen from them."
    required = model["required_sensitivity"]
    aim = f"reach a sensitivity of {percent(required)}" if required else "maximise Youden's index"
    return (
        f"A probability, called positive from {model['threshold']:.3g}. Training rows set that threshold, "
        f"to {aim}."
    )
