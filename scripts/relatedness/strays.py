"""Texts that a site has no answer to: the titles and openings of the sites least like it."""

import random
from collections.abc import Sequence

import numpy as np

from benchmarks.pooled_site import Site
from seealso.text.encoder import default_encoder, open_encoder

_TEXTS_A_SITE, _SITES_DRAWN_FROM = 20, 3


def strays(sites: Sequence[Site]) -> dict[str, list[str]]:
    """By the site's name. A site with too few others in its language gets fewer."""
    samples, centres = {}, {}
    for site in sites:
        pages = random.Random(0).sample(site.shown, _TEXTS_A_SITE)
        samples[site.name] = [
            f"{site.titles[page]} {site.texts[page][: 200 * (at % 2)]}".strip()
            for at, page in enumerate(pages)
        ]
        centre = open_encoder(default_encoder(site.language)).encode(samples[site.name]).sum(axis=0)
        centres[site.name] = centre / np.linalg.norm(centre)

    def farthest(site: Site) -> list[str]:
        others = [one.name for one in sites if one.language == site.language and one is not site]
        others.sort(key=lambda name: centres[name] @ centres[site.name])
        return others[:_SITES_DRAWN_FROM]

    return {site.name: [text for to in farthest(site) for text in samples[to]] for site in sites}
