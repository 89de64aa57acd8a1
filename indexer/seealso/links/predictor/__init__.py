"""The model `links`: how likely it is that an author would link two pages.

`walk` goes out from a page: to the pages nearest by text, its links, the titles that it mentions,
the pages that mention it, its categories, and one or two links on from those. `candidates` keeps
the 128 most promising pages and the 12 closest linked each way, and a network scores their
`features`. A linked page is scored as if the link were not there.

The network learns a site when it is first asked after a build, and is kept beside the generation.
`training` hides a tenth of the linked pairs at a time, asks up to 20,000 queries, and learns to
find the hidden pages again. Four in five hidden links take their words with them, and the others
leave a plain mention. Some pages lose all their links, to stand for new ones. A found page counts
for less the more in-links it has.

The site's own network is used if it beats the shipped one on held-out links. A site with fewer than
300 linked pairs always gets the shipped one, which `scripts/train_link_predictor.py` trained on
FOLDOC, a sample of ekşi sözlük and Wikispeedia, without dates.

`model` turns the logits into a list. It balances exposure among unlinked pages, doubles the odds of
a back-link, and gives the best back-link at least the fifth-best score. Each further linked page
has to be better to get in. For a free text, a page with nearly the same words comes first.
"""
