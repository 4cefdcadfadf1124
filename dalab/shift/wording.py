"""An explanation of a shift, in words."""

from dalab.shift.explanation import Finding

KINDS = "none", "shares", "covariate", "offset", "deeper"  # from the simplest
NAMES = {
    "none": "No shift",
    "shares": "Label shift",
    "covariate": "Covariate shift",
    "offset": "An offset",
    "linear map": "A linear map",
    "instrument": "Another instrument",
    "deeper": "A deeper shift",
}
MEANINGS = {
    "none": "the target looks like more rows of the sources",
    "shares": "each class looks as before, but their proportions have changed",
    "covariate": "other kinds of rows are common, within the region that the sources cover",
    "offset": "columns have moved or stretched, as with another instrument",
    "deeper": "many rows lie outside the region that the sources cover",
}
CLASS_ADVICE = {
    "none": "Do not adapt: a method could only fit noise.",
    "shares": "Reweight the classes, as AutoDA does. Methods that align the domains' means, such "
    "as TD-DDC, ICDAV and JDA, spread the target over classes that it lacks.",
    "covariate": "If the rule from features to labels is the same, the classifier still holds. "
    "Reweighting the source rows may help a simple model; aligning the means can do harm.",
    "offset": "Give each column the sources' mean and standard deviation, as AutoDA does. The "
    "other methods scale such a target separately, which does much the same.",
    "deeper": "With many features of one kind, rotations and projections can help: try AutoDA, "
    "TD-DDC and ICDAV. On a table of mixed columns, a few answers help more.",
}
NUMBER_ADVICE = {
    "none": CLASS_ADVICE["none"],
    "covariate": "If the rule from features to labels is the same, the regressor still holds. "
    "Moving the rows onto the sources would erase a real difference in the labels.",
    "offset": "Move the columns back, as AutoDA does. That assumes that the labels have about the "
    "same mean on both sides, which a few answers check.",
    "deeper": "The regressor has to extrapolate, and moving the rows may erase a real difference "
    "in the labels. About ten answers correct its level and its slope.",
}
ADVICE = {"class": CLASS_ADVICE, "number": NUMBER_ADVICE}
NEAR_MISS = 1.25  # a discrepancy within this factor of its critical value


def sentence(found: Finding) -> str:
    """It names every explanation that fits, and one that nearly does."""
    name, meaning, tried = NAMES[found.kind], MEANINGS[found.kind], found.tried
    if tried.get("linear map", 2) <= 1:
        more = " Covariate shift fits too, but moves no cluster." if found.rival else ""
        return f"{name}: a linear map fits, so the target is the sources, rotated or sheared.{more}"
    missed = [kind for kind, discrepancy in tried.items() if 1 < discrepancy <= NEAR_MISS]
    if missed or tried.get(found.kind, 0) > 1 / NEAR_MISS:
        name = f"Probably {name.lower()}"
    if found.rival == "covariate":
        more = " Covariate shift fits too, but the rows lie nearer the sources once moved back."
    elif found.rival and found.other_population:
        more = " An offset fits too, but the columns moved together, as with other subjects."
    elif found.rival:
        more = " An offset fits too, but the rows need no moving."
    else:
        more = f" “{NAMES[missed[0]]}” nearly fits." if missed else ""
    return f"{name}: {meaning}.{more}"
