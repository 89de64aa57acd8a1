"""A small invented catalogue, in which people like one of three subjects."""

import random

from seealso.pages import Entry, Link, Page
from seealso.ratings import Item, Rating

WORDS = {
    "Space": "rocket orbit astronaut planet alien galaxy crew station",
    "Romance": "love wedding kiss letter heart bride summer dance",
    "Crime": "murder detective alibi witness police trial thief harbour",
}
RATED, FILMS = 6, 8  # Of each subject; nobody rates the last two.


def film(title, subject, seed=0, **fields):
    rng = random.Random(f"{title}{seed}")
    text = " ".join(rng.sample(WORDS[subject].split(), 6))
    links = tuple(Link(f"{subject} actor {n}") for n in rng.sample(range(4), 2))
    return Page(title, (Entry(text, links=links),), categories=(f"{subject} films",), **fields)


def pages():
    return [film(f"{subject} {n}", subject) for subject in WORDS for n in range(FILMS)]


def ratings(users=30):
    rng, found = random.Random(1), []
    for user in range(users):
        liked = list(WORDS)[user % 3]
        for subject in WORDS:
            for n in rng.sample(range(RATED), 3):
                value = rng.choice((4, 5) if subject == liked else (1, 2, 3))
                found.append(Rating(f"u{user}", f"{subject} {n}", value))
    return found


def number(title):
    subject, n = title.split()
    return str(100 * (1 + list(WORDS).index(subject)) + int(n))


def items():
    return [Item(number(page.title), page.title) for page in pages()]


def numbered_ratings():
    return [Rating(each.user, number(each.item), each.rating) for each in ratings()]
