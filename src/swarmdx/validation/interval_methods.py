"""How a cohort's intervals were found, as sentences for a paper's Methods."""

from swarmdx.messages import Message, message
from swarmdx.stats.discrimination import delong_holds
from swarmdx.stats.predictions import Predictions


def interval_methods(predictions: Predictions, *, compared: bool) -> tuple[Message, ...]:
    """Only what was used for these predictions. `compared` says whether there are paired differences."""
    in_folds = predictions.folds is not None
    sentences = []
    if in_folds:
        sentences.append(
            message(
                "The AUC is the mean over the outer folds; all other measures pool the held-out predictions "
                "of all folds and repeats."
            )
        )
    if delong_holds(predictions, predictions.codes):
        sentences.append(message("The AUC has DeLong's 95% interval."))
    else:
        sentences.append(
            message(
                "The AUC has a 95% score interval on Hanley and McNeil's variance, as modified by Newcombe."
            )
        )
    sentences.append(
        message(
            "Proportions have Wilson's intervals, from which those of F1 and Youden's index were derived; "
            "the Brier score and the calibration slope and intercept have Wald intervals with robust "
            "standard errors."
        )
    )
    if compared:
        sentences.append(
            message(
                "Differences were paired within patients, with DeLong's variance for the AUC and two-sided "
                "z-tests."
            )
        )
    if predictions.has_clusters:
        sentences.append(
            message(
                "Related rows, such as one patient's or identical ones, were not taken to be independent: "
                "counts were reduced to effective counts, and variances were clustered."
            )
        )
    if in_folds:
        sentences.append(
            message(
                "Variances follow the number of patients, not of folds or repeats, and were enlarged by "
                "factors set by simulation to allow for the variation of training."
            )
        )
    return tuple(sentences)
