"""Tang 2020: what the paper reports, and its tables and figures redrawn from our runs."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from swarmdx.optimize.problems import PROBLEMS
from swarmdx.papers.exhibits import comparison_table
from swarmdx.papers.paper import Claim, Paper, Rerun
from swarmdx.papers.protocols import tang as protocol
from swarmdx.report.benchmark_page import cost_table, draw_convergence
from swarmdx.report.document import Block, Figure, Section, Table
from swarmdx.report.wording import number, significant
from swarmdx.stats.spread import mean_and_sd

MODELS = [f"{name}-SVM{suffix}" for suffix in ("", ", literal fitness") for name in protocol.RIVALS]
SHAPES = ("Unimodal", "Unimodal", "Multimodal", "Multimodal")
CONFIDENCE = ("High", "Low to medium", "Medium", "High")

GUESSED_DATA = (
    "The paragraph that names the heart disease data is missing from our copy of the paper. Statlog Heart is "
    "our guess, and stands in for it."
)


def sections(rerun: Rerun) -> list[Section]:
    """The paper's four tables and four figures."""
    functions: list[Block] = [
        _functions(),
        _costs("centred", rerun.as_published),
        _costs("shifted", rerun.clean),
    ]
    functions += [_convergence(function, rerun.as_published) for function in protocol.FUNCTIONS]
    heart = [
        comparison_table(
            "accuracy", "Accuracy and MSE.", rerun, MODELS, ("training accuracy", "accuracy", "mse")
        ),
        comparison_table("tuned", "The tuned settings.", rerun, MODELS, ("C", "gamma", "search score")),
    ]
    return [Section("Heart disease", heart), Section("Test functions", functions)]


def _functions() -> Table:
    problems = [PROBLEMS[function] for function in protocol.FUNCTIONS]
    columns = {
        "Function": [f"f{number}, {problem.title}" for number, problem in enumerate(problems, start=1)],
        "Shape": SHAPES,
        "Range": [f"−{problem.bound:g} to {problem.bound:g}" for problem in problems],
        "Confidence that it is the paper’s": CONFIDENCE,
    }
    caption = "The four functions, as we infer them. Each has the minimum 0."
    return Table("functions", caption, pd.DataFrame(columns), prose=True)


def _costs(form: str, runs: Mapping[str, np.ndarray]) -> Table:
    names = list(protocol.FUNCTION_RIVALS)
    found = {
        function: {name: mean_and_sd(runs[f"{name}: {form} {function}"]) for name in names}
        for function in protocol.FUNCTIONS
    }
    return cost_table(f"costs-{form}", f"Mean (SD) of the final cost on the {form} functions.", found, names)


def _convergence(function: str, runs: Mapping[str, np.ndarray]) -> Figure:
    curves = {name: runs[f"{name}: centred {function} history"][0] for name in protocol.FUNCTION_RIVALS}
    iterations = protocol.ONE_RUN.checkpoints() / protocol.ONE_RUN.population - 1

    def draw(axes: Axes) -> None:
        draw_convergence(axes, "", iterations, curves, "Iteration")
        axes.set_ylabel("Best cost")
        # Room above the curves, where no line can cross the legend.
        low, high = axes.get_ylim()
        axes.set_ylim(low, high * (high / low) ** 0.18)
        axes.legend(axes.lines, curves, loc="upper right", ncols=2)

    ending = " A line that stops early has reached 0." if any(c[-1] == 0 for c in curves.values()) else ""
    return Figure(
        f"convergence-{function}", f"The first run on {PROBLEMS[function].title}, centred.{ending}", draw
    )


PAPER = Paper(
    title="GWO, PSO and GA: heart disease",
    source="Tang (2020), on four test functions and Statlog Heart.",
    runs=30,
    claims=(
        Claim("GWO-SVM test accuracy", "GWO-SVM: accuracy", None),
        Claim("PSO-SVM test accuracy", "PSO-SVM: accuracy", None),
        Claim("GA-SVM test accuracy", "GA-SVM: accuracy", None),
        Claim("GWO-SVM test MSE", "GWO-SVM: mse", None, number),
        Claim("GWO-SVM, literal fitness", "GWO-SVM, literal fitness: accuracy", None),
        Claim("GWO on Sphere", "GWO: centred sphere", 5.19869e-33, significant, 0),
        Claim("GWO on Schwefel 1.2", "GWO: centred schwefel-1.2", 3.91674e-7, significant, 0),
        Claim("GWO on Rastrigin", "GWO: centred rastrigin", 3.63735e-11, significant, 0),
        Claim("GWO on Ackley", "GWO: centred ackley", 7.80762e-14, significant, 0),
    ),
    protocol=protocol,
    steps=(
        (
            "Functions",
            "Four†, in 30 dimensions; 50 individuals, 500 iterations",
            "The same, with the optimum shifted",
        ),
        ("Optimisers", "GWO; PSO with w = 0.9, c1 = c2 = 1.8; GA with rates 0.8 and 0.1", "The same"),
        ("Split", "The first 162 rows train and the last 108 test", "60/40, stratified, new in each run"),
        ("Scaling to [0, 1]", "On all rows†", "On the training rows"),
        ("Search", "30 individuals, 100 iterations, 5-fold accuracy†", "The same"),
        ("Ranges", "C from 0.001 to 1,500, gamma from 0.001 to 1,000, linear", "The same, on log scales"),
    ),
    inferences=(
        "The table that names the four functions is missing from our copy. We chose those whose GWO means "
        "and curves fit the text best, so their agreement with the paper is not independent evidence.",
        "GWO keeps its leaders as its authors’ program does. PSO’s inertia is constant. The GA’s coding, "
        "selection and elitism are ours. The SVM searches keep these settings, and one individual starts at "
        "the untuned setting.",
        "The paper maximises accuracy on the training data and mentions no cross-validation. We use five "
        "folds, and also show that literal reading.",
        "Its sigma is gamma, and its labels are 0 and 1.",
    ),
    remarks=(
        "The paper says that GWO-SVM has the highest accuracy and the lowest MSE, but the numbers are "
        "missing from our copy. On labels of 0 and 1, MSE is the error rate, so it is no second piece of "
        "evidence.",
        "The as-published runs share one split, so their spread reflects only the searches and their folds.",
        "Read literally, the fitness rewards memorising: a large gamma scores 100% on the training rows.",
        "All four functions are least at the origin, which GWO is drawn to. Shifted, most of its lead goes.",
        "With the paper’s settings PSO never settles, so default PSO is shown too. Whether PSO beats the GA "
        "depends on details that the paper does not give.",
        "The runs that stall decide GWO’s mean on Rastrigin. The last column of the first table shows how "
        "many reach the paper’s value.",
    ),
    sections=sections,
    notices=lambda data: [GUESSED_DATA],
)
