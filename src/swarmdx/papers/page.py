"""The page that every study shares: three columns, where the published figures fall, and the protocol."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from swarmdx.papers.exhibits import HALF_PAGE, with_spread
from swarmdx.papers.paper import Claim, Paper, Rerun
from swarmdx.report.document import Block, Bullets, Callout, Document, Figure, Section, Table, Tile, Tiles
from swarmdx.report.figures import COLOURS, INK
from swarmdx.report.wording import ABSENT, percent
from swarmdx.tables.words import counted

HOW_TO_READ = (
    "“As published” repeats the paper’s steps. Where those let test rows shape the model, its figures are "
    "optimistic. “Clean” splits first, learns everything from the training rows and scores the test rows "
    "once, so it is the fair estimate. The paper gives no random seed, so its figures are reference points, "
    "not pass marks."
)


def study_page(paper: Paper, rerun: Rerun, seed: int) -> Document:
    """The whole report of one study."""
    notices = paper.notices(rerun.data)
    result: list[Block] = [Callout(notices, caution=True)] if notices else []
    result += [_tiles(paper.claims[0], rerun), Callout([_finding(paper, rerun)]), HOW_TO_READ]
    result += [_claims_table(paper, rerun), _distribution(paper, rerun)]
    steps = pd.DataFrame(paper.steps, columns=["Step", *rerun.modes()])
    protocol: list[Block] = [
        Table(
            "protocol", "The two protocols. A dagger (†) marks our inference or default.", steps, prose=True
        ),
        "Where the paper is silent or unclear, these readings are ours:",
        Bullets(paper.inferences),
    ]
    sections = [
        Section("Result", result),
        Section("Reading the differences", [Bullets(paper.remarks)]),
        *paper.sections(rerun),
        Section("Protocol", protocol),
    ]
    return Document(
        paper.title, f"{paper.source} {counted(rerun.runs, 'run')} in each mode, seed {seed}.", sections
    )


def study_summary(paper: Paper, rerun: Rerun) -> str:
    """The notices and the claims, as text."""
    table = _claims_frame(paper, rerun).iloc[:, :4]
    width = table["Figure"].str.len().max()
    text = table.to_string(index=False, formatters={"Figure": f"{{:<{width}}}".format})
    heading = f"{paper.title}: mean (SD) of {counted(rerun.runs, 'run')}"
    return "\n".join([heading, *paper.notices(rerun.data), text])


def place(claim: Claim, values: np.ndarray) -> tuple[int, int, int]:
    """How many of our runs lie below the published figure, on it, and above it."""
    gaps = values - claim.published
    below, above = int((gaps < -claim.half_unit).sum()), int((gaps > claim.half_unit).sum())
    return below, len(values) - below - above, above


def _published(claim: Claim) -> str:
    if claim.published is None:
        return ABSENT
    # With all the digits that the paper prints, so that a reader can find the figure in it.
    return (
        f"{100 * claim.published:g}%" if claim.style is percent else f"{claim.published:g}".replace("-", "−")
    )


def _tiles(claim: Claim, rerun: Rerun) -> Tiles:
    tiles = [Tile("Published", _published(claim), claim.what if claim.published else "No number survives")]
    for mode, runs in rerun.modes().items():
        values = runs[claim.key]
        span = f"Runs from {claim.style(values.min())} to {claim.style(values.max())}"
        tiles.append(Tile(mode, claim.style(values.mean()), span))
    return Tiles(tiles)


def _finding(paper: Paper, rerun: Rerun) -> str:
    claim = paper.claims[0]
    clean, as_published = (claim.style(runs[claim.key].mean()) for runs in (rerun.clean, rerun.as_published))
    finding = f"{claim.what} averages {clean} under the clean protocol, and {as_published} as published."
    if claim.published is None:
        return finding
    if paper.stand_in:
        return f"{finding} The paper’s {_published(claim)} is for other patients, and cannot be compared."
    reached = [sum(place(claim, runs[claim.key])[1:]) for runs in (rerun.as_published, rerun.clean)]
    return (
        f"{finding} The paper’s {_published(claim)} was reached or passed in {reached[0]} of "
        f"{counted(rerun.runs, 'run')} as published, and in {reached[1]} of the clean ones."
    )


def _claims_frame(paper: Paper, rerun: Rerun) -> pd.DataFrame:
    rows = []
    for claim in rerun.measured(paper.claims):
        ours = {mode: with_spread(runs.get(claim.key), claim.style) for mode, runs in rerun.modes().items()}
        counts = () if claim.published is None else place(claim, rerun.as_published[claim.key])
        position = {} if paper.stand_in else {"Below / on / above": " / ".join(map(str, counts)) or ABSENT}
        rows.append({"Figure": claim.what, "Published": _published(claim), **ours, **position})
    return pd.DataFrame(rows)


def _claims_table(paper: Paper, rerun: Rerun) -> Table:
    caption = "The paper’s figures beside ours, as mean (SD) over the runs. " + (
        "Ours are on stand-in data."
        if paper.stand_in
        else "The last column counts our as-published runs that fall below, on and above the paper’s figure."
    )
    exact = pd.json_normalize([rerun.answer(claim) for claim in rerun.measured(paper.claims)])
    return Table("claims", caption, _claims_frame(paper, rerun), exact.dropna(axis=1, how="all"))


def _distribution(paper: Paper, rerun: Rerun) -> Figure:
    claim = paper.claims[0]
    marks = [] if claim.published is None or paper.stand_in else [100 * claim.published]
    ours = {mode: 100 * runs[claim.key] for mode, runs in rerun.modes().items()}
    shown = np.concatenate([*ours.values(), marks])
    margin = max(0.08 * np.ptp(shown), 0.5)

    def draw(axes: Axes, mode: str, colour: str) -> None:
        values, counts = np.unique(ours[mode].round(1), return_counts=True)
        axes.vlines(values, 0, counts, linewidth=5, color=colour)
        axes.vlines(marks, 0, 1.1 * counts.max(), color=INK, linewidth=0.9, linestyle="--")
        axes.set(title=mode, xlabel=f"{claim.what} (%)", ylabel="Runs", ylim=(0, 1.1 * counts.max()))
        axes.set_xlim(shown.min() - margin, shown.max() + margin)
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))

    panels = [partial(draw, mode=mode, colour=colour) for mode, colour in zip(ours, COLOURS, strict=False)]
    caption = "The spread of our runs." + (" The dashed line is the paper’s figure." if marks else "")
    return Figure("distribution", caption, panels, HALF_PAGE, 2)
