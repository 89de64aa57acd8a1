"""Seeded sites in invented words, which no stemmer changes and no stop list holds."""

import random
from itertools import product

from seealso import Entry, Page

WORDS = ["".join(letters) + "k" for letters in product("bdfgmnprtvz", "aou", "bdgmnprt", "aou")]
WORDS += [f"{word}ox" for word in WORDS] + [f"{word}ug" for word in WORDS]
random.Random(0).shuffle(WORDS)


def page(title, text="", **fields):
    return Page(title, (Entry(text),), **fields)


def ids(listed):
    return [related.id for related in listed.related]


def scores(listed):
    return {related.id: related.score for related in listed.related}


def topic_site(pages=360, topics=12, links=3, seed=0):
    """Pages that take most of their words, and of their links, from their own topic.

    Page n has the title WORDS[n] and the category "topic n % topics".
    """
    rng = random.Random(seed)
    titles, rest = WORDS[:pages], WORDS[pages:]
    common, special = rest[:200], rest[200:]
    result = []
    for number, title in enumerate(titles):
        topic = number % topics
        own = special[topic::topics]
        words = [
            vocabulary[int(len(vocabulary) * rng.random() ** 2.5)]
            for vocabulary in rng.choices([own, common], [3, 2], k=rng.randint(20, 80))
        ]
        words += rng.sample(titles[topic::topics], 1)
        for _ in range(rng.randint(0, 2 * links)):
            among = titles[topic::topics] if rng.random() < 0.9 else titles
            words.append(f"[[{among[int(len(among) * rng.random() ** 2)]}]]")
        rng.shuffle(words)
        result.append(page(title, " ".join(words), categories=(f"topic {topic}",)))
    return result


def unrelated_pages(count, seed=0):
    """Pages that share words with each other, and none with any page in a real language."""
    rng = random.Random(seed)
    return [
        page(title, " ".join(rng.choices(WORDS[-400:], k=rng.randint(8, 30))))
        for title in WORDS[:count]
    ]
