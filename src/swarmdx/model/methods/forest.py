"""Breiman's random forest."""

import numpy as np

from swarmdx.engine.forest import bin_edges, bin_rows, grow_forest
from swarmdx.messages import message
from swarmdx.model.learners import Forest
from swarmdx.model.links import Votes
from swarmdx.model.methods.base import Fit, Method
from swarmdx.model.methods.panels import fold_panels, panel, panel_steps
from swarmdx.model.record import Step
from swarmdx.model.risk import Member
from swarmdx.model.training_set import TrainingSet

TREES = 200


class RandomForest(Method):
    def fit(self, data: TrainingSet) -> Fit:
        columns, edges = panel(data), bin_edges(data.X)
        codes, link = bin_rows(data.X, edges), Votes(data.class_corrections())
        grown = grow_forest(
            codes[columns][:, data.learning], data.y[data.learning], TREES, data.seed, keep=True
        )
        votes = _out_of_fold_votes(data, codes)
        assert grown.nodes is not None
        learner = Forest.of(grown.nodes, edges[columns], np.zeros(data.classes))
        text = message(
            "The model was a random forest of {trees} fully grown trees, which tried the square root of the "
            "number of columns at each split.",
            trees=TREES,
        )
        steps = (*panel_steps(data), Step("learner", text))
        member = Member(columns, None, learner)
        return Fit((member,), link, link.probabilities(votes), steps, selected=data.must_select)


def _out_of_fold_votes(data: TrainingSet, codes: np.ndarray) -> np.ndarray:
    """From a smaller forest in each fold."""
    votes, splits = np.empty((len(data.y), data.classes)), data.full_splits()
    for columns, folds in fold_panels(data, splits):
        for train, test in folds:
            seen = codes[columns][:, np.append(train, test)]
            votes[test] = grow_forest(seen, data.y[train], TREES // len(splits), data.seed).votes[
                len(train) :
            ]
    return votes


METHOD = RandomForest()
