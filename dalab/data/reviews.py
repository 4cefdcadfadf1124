"""A small example of text: reviews of three kinds of product, made from templates."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from dalab.data.dataset import Dataset
from dalab.data.reading import WORDS, Reading

ROWS = 400
OWN_WORDS, MISLABELLED = 0.5, 0.04  # the fractions of the opinions, and of the rows

# Each pair holds the negative words, then the positive ones.
ADJECTIVES = "awful|poor|disappointing|useless|terrible", "great|excellent|wonderful|superb|lovely"
ENDINGS = (
    "I want my money back.|I would not buy it again.|What a waste.|Avoid it.",
    "I would recommend it.|Worth every penny.|I am very happy.|Five stars.",
)
# A product's parts, its own adjectives, and where it is used.
PRODUCTS = {
    "headphones": (
        "sound|bass|battery|microphone|cable|headband",
        ("muffled|tinny|crackly|flimsy", "crisp|clear|rich|balanced"),
        "on the train|at the gym|during calls|on long flights",
    ),
    "kettles": (
        "lid|handle|spout|filter|switch|base",
        ("leaky|rusty|wobbly|scalding", "sturdy|spotless|solid|polished"),
        "in our kitchen|for morning tea|at breakfast|with hard water",
    ),
    "tents": (
        "zip|canopy|porch|groundsheet|frame|fabric",
        ("damp|cramped|torn|flimsy", "dry|roomy|sturdy|light"),
        "in the hills|at festivals|by the lake|in heavy rain",
    ),
}
TEMPLATES = (
    "The {part} is {first} and the {other} is {second}.",
    "I use it {place}, and the {part} is {first}.",
    "After a month {place}, I find the {part} {first} and {second}.",
    "My sister says that the {part} is {first}.",
)


def reviews_of(product: str, rows: int, seed: int = 0) -> pd.DataFrame:
    """With the columns `review` and `label`."""
    random, (parts, own, places) = np.random.default_rng(seed), PRODUCTS[product]

    def pick(words: str) -> str:
        return (choices := words.split("|"))[random.integers(len(choices))]

    def review(opinion: int) -> str:
        first = second = ""
        while first == second:
            first, second = (
                pick((own if draw < OWN_WORDS else ADJECTIVES)[opinion])
                for draw in random.random(2)
            )
        part, other = random.choice(parts.split("|"), 2, replace=False)
        sentence = TEMPLATES[random.integers(len(TEMPLATES))].format(
            part=part, other=other, first=first, second=second, place=pick(places)
        )
        return f"{sentence} {pick(ENDINGS[opinion])}" if random.random() < 0.3 else sentence

    opinions = random.integers(2, size=rows)
    labels = np.array(["negative", "positive"])[opinions ^ (random.random(rows) < MISLABELLED)]
    return pd.DataFrame({"review": list(map(review, opinions)), "label": labels})


@cache
def reviews() -> Dataset:
    from dalab.data.build import build
    from dalab.data.readers.frame import read_frame

    reading = Reading(text_model=WORDS)
    tables = [
        read_frame(product, reviews_of(product, ROWS, seed), reading)
        for seed, product in enumerate(PRODUCTS)
    ]
    about = (
        "Reviews of headphones, kettles and tents, made from templates. Some words of praise and "
        "blame are shared, and others belong to one product."
    )
    data = build(tables, reading, ())
    return replace(data, id="toy-reviews", title="Product reviews", about=about, reading=Reading())
