"""An invented shop, in which goods that share no word are bought together."""

import random

from seealso.events import Event
from seealso.pages import Entry, Page

KITS = {
    "Camping": ("Canvas tent", "Gas stove", "Wool blanket", "Brass lantern"),
    "Baking": ("Rye flour", "Proofing basket", "Dough scraper", "Oven stone"),
    "Cycling": ("Inner tube", "Chain oil", "Tyre lever", "Saddle bag"),
}
UNSOLD = ("Canvas tent deluxe", "Glass vase", "Paper kite")
START = 1_700_000_000


def pages():
    kinds = {title: kit for kit, titles in KITS.items() for title in titles}
    return [
        Page(
            title,
            (Entry(f"{title} for sale"),),
            url=f"https://shop.example/{title.lower().replace(' ', '-')}/",
            categories=(kinds.get(title, "New"),),
            fields={"price": len(title)},
        )
        for title in (*kinds, *UNSOLD)
    ]


def orders(count=90):
    rng = random.Random(0)
    return [
        Event(f"customer-{n}", title, "purchase", START + 3_600 * n, f"order-{n}")
        for n in range(count)
        for title in rng.sample(list(KITS.values())[n % 3], 3)
    ]
