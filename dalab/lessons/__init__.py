"""The Learn page's lessons, one a file. Every number in a lesson is computed as it is shown."""

from dalab.lessons import alignment, answers, covariate, graphs, harm, leaks, shift, sources, terms

LESSONS = {
    module.__name__.rpartition(".")[2]: module.LESSON
    for module in (shift, alignment, terms, graphs, covariate, harm, sources, leaks, answers)
}
