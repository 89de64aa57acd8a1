"""The stored studies of an index."""

from seealso.errors import BadInput, NotReady, TooLarge
from seealso.index import Index, engine_of
from seealso.storage.study import Study, StudyTables, changing_studies

COMMON_SUBTEST = 0
LOWEST_RATING, HIGHEST_RATING = 1, 4
MAX_NAME_CHARACTERS = 200


def all_studies(index: Index) -> list[Study]:
    """From the oldest."""
    with engine_of(index).store.read() as snapshot:
        return StudyTables(snapshot).studies()


def find_study(tables: StudyTables, name: str | None) -> Study:
    """The study of this name. With no name there must be just one, so none is hit by mistake."""
    studies = {study.name: study for study in tables.studies()}
    if not studies:
        raise NotReady("this index has no study; make one with `seealso study create`")
    if name is None and len(studies) == 1:
        (name,) = studies
    if name is None or name not in studies:
        trouble = "say which study" if name is None else f"no study is called {name!r}"
        raise BadInput(f"{trouble}; this index has {', '.join(map(repr, studies))}")
    return studies[name]


def set_closed(index: Index, name: str | None, closed: bool) -> Study:
    """A closed study takes no answers, and shows its readers no pages."""
    with changing_studies(engine_of(index).store) as tables:
        tables.set_closed(find_study(tables, name).key, closed)
        return find_study(tables, name)


def delete_study(index: Index, name: str, *, with_answers: bool = False) -> Study:
    """Delete it and its readers. Answers cannot be had again, so they go only when asked to."""
    with changing_studies(engine_of(index).store) as tables:
        study = find_study(tables, name)
        if study.answers and not with_answers:
            raise BadInput(
                f"the study {name!r} has {study.answers:,} answers; to delete them too, give "
                "--with-answers"
            )
        tables.delete_study(study.key)
    return study


def checked_name(name: str, whose: str) -> str:
    name = name.strip()
    if not name:
        raise BadInput(f"{whose} name is empty")
    if len(name) > MAX_NAME_CHARACTERS:
        raise TooLarge(f"{whose} name holds at most {MAX_NAME_CHARACTERS} characters")
    return name
