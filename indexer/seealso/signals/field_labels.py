"""What signals share that compare one of the pages' fields, such as an author or a brand."""

from collections.abc import Iterator

from seealso.generation.page_text import PageText
from seealso.generation.parts import Batch
from seealso.queries import Reason
from seealso.signals.labels import Labels, hashed
from seealso.sparse.rows import Rows


class FieldLabels(Labels):
    """A subclass sets `NAME` to the field's name. A field may hold one value or a list."""

    IN_DRAFTS = False
    READS_FIELDS = True

    def labels(self, batch: Batch) -> Rows:
        values = (fields.get(self.NAME, ()) for fields in batch.corpus.fields)
        return hashed(map(str, own if isinstance(own, list | tuple) else [own]) for own in values)

    def reasons(self, asked: PageText, other: int) -> Iterator[Reason]:
        if self.likeness(asked.query, other):
            yield Reason("same_field", f"same {self.NAME}", (self.NAME,))
