"""What a few labels are worth, and what they tell about the accuracy."""

from dalab.data import load
from dalab.lessons.challenge import Challenge, accuracy
from dalab.lessons.lesson import HEIGHT, Lesson, Scene
from dalab.plots.answers import answer_curves
from dalab.reports.answers import bought
from dalab.runs.run import Run
from dalab.studies.answering import answer_curve

COUNTS = 5, 10, 20, 40


def _run() -> Run:
    return Run(load("digits"), ["bold"], ["slanted"], "source-only")


def scene(count: str) -> Scene:
    run = _run()
    table = answer_curve(run, int(count))
    first, last = table.iloc[0], table.iloc[-1]
    facts = {
        "before": first.chosen,
        "chosen": last.chosen,
        "random": last.random,
        "width before": first.high - first.low,
        "width": last.high - last.low,
    }
    text = (
        f"{bought(table)}  \nThe lines need every true label, which a real target lacks. The "
        "shaded range needs only the answers: it estimates the accuracy with chosen rows."
    )
    figure = answer_curves(table, HEIGHT).update_xaxes(range=[-1, COUNTS[-1] + 1])
    return Scene(run, figure, text, facts)


CHALLENGE = Challenge(
    "Now you are the one who labels. Answer the questions below until the accuracy passes 80%.",
    _run,
    (),
    {"The accuracy is above 80%": lambda runs: accuracy(runs[0]) > 80},
    "Answered rows are not scored, so the gain is all on rows that you never saw.",
    {"panel": ["answer"]},
)
LESSON = Lesson(
    "Active learning",
    "A classifier trained on bold digits is used on slanted ones. Without target labels, its "
    "accuracy there is known only roughly. A few labels, or **answers**, narrow that range and "
    "correct errors too. In **active learning**, the program chooses the rows to label: uncertain "
    "ones that resemble many others. Here the true labels answer for you; in Explore's **Answer** "
    "panel, you do.",
    "Answers",
    [str(count) for count in COUNTS],
    "40",
    scene,
    CHALLENGE,
)
