"""Accepted suggestions, each with the place in its source where the link goes."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from seealso.links.mentions.finder import MentionFinder, Place, stored_prose
from seealso.links.mentions.scores import quotation
from seealso.queries import LinkSuggestion
from seealso.storage.marks import sentence_hash
from seealso.storage.reads.accepted_links import Accepted
from seealso.storage.reads.anchors import page_languages
from seealso.storage.snapshot import Snapshot

EditRow = dict[str, str | bool | None]


def placed(
    snapshot: Snapshot, finder: MentionFinder, pairs: Sequence[Accepted]
) -> Iterator[LinkSuggestion]:
    """A suggestion for each pair, in the sentence that was accepted if that is known.

    It has no words if the link exists, if nothing names its page, or if that sentence is gone.
    """
    titles = snapshot.titles({end for pair in pairs for end in (pair.source, pair.target)})
    languages = page_languages(snapshot, titles)

    @lru_cache
    def places_in(source: int) -> list[Place]:
        document = stored_prose(snapshot, source, languages[source])
        return finder.places(snapshot, document, (p.target for p in pairs if p.source == source))

    for _, source, target, made, accepted in pairs:
        places = [] if made else [place for place in places_in(source) if place.target == target]
        if accepted is not None:
            places = [place for place in places if sentence_hash(quotation(place)[0]) == accepted]
        best = max(places, key=lambda place: place.merit, default=None)
        quoted = quotation(best) if best else ("", "", 0)
        yield LinkSuggestion(titles[source], titles[target], 1.0, *quoted)


def as_edit(link: LinkSuggestion, made: bool) -> EditRow:
    """A row for whoever edits the site. `markup` is the link as a wiki writes it."""
    source, target, words = link.source, link.target, link.words
    # A wiki takes a title's first letter in either case.
    same = words[:1].upper() + words[1:] == target.title or words == target.title
    markup = f"[[{words or target.title}]]" if same or not words else f"[[{target.title}|{words}]]"
    edited = link.sentence[: link.start] + markup + link.sentence[link.start + len(words) :]
    return {
        "source_id": source.id, "source_title": source.title, "source_url": source.url,
        "target_id": target.id, "target_title": target.title, "target_url": target.url,
        "words": words, "sentence": link.sentence, "linked": made,
        "markup": markup, "edited_sentence": edited if words else "",
    }  # fmt: skip
