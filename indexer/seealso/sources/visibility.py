"""The fields by which a row or a note says that it is not for readers."""

from seealso.sources.tables.columns import header_key

_YES = {"true", "yes", "y", "t", "1", "10", "on", "x", "evet", "e", "dogru", "wahr", "vrai"}
_NO = {"false", "no", "n", "f", "0", "00", "off", "hayir", "h", "yanlis", "falsch", "faux"}

# Keys as `header_key` gives them.
HIDING_FLAGS = {
    "hidden", "ishidden", "draft", "isdraft", "private", "isprivate", "noindex", "unlisted",
    "deleted", "isdeleted", "trashed", "headless", "gizli", "taslak", "silindi", "silinmis",
}  # fmt: skip
SHOWING_FLAGS = {"published", "ispublished", "publish", "public", "ispublic", "visible", "yayinda"}
SECRETS = {"password", "postpassword", "parola", "sifre", "deletedat"}
STATUSES = {"status", "poststatus", "visibility", "durum"}
VISIBILITY_KEYS = HIDING_FLAGS | SHOWING_FLAGS | SECRETS | STATUSES
_HIDING_STATUSES = HIDING_FLAGS | {
    "autodraft", "pending", "pendingreview", "future", "scheduled", "trash", "unpublished",
    "protected", "passwordprotected", "secret", "ozel", "cop", "beklemede", "zamanlanmis",
}  # fmt: skip


def flag(value: object) -> bool | None:
    """True or false in any usual spelling; None for anything else."""
    key = header_key(str(value)[:20])
    return True if key in _YES else False if key in _NO else None


def hides(key: str, value: object) -> bool | None:
    """Whether this field hides its page; None if it does not say. Doubt hides."""
    if value is None or not str(value).strip():
        return None
    if key in HIDING_FLAGS:
        return flag(value) is not False
    if key in SHOWING_FLAGS:
        shown = flag(value)
        return None if shown is None else not shown
    if key in SECRETS:
        return value is not False and str(value) not in ("NULL", "\\N")
    if key in STATUSES:
        return header_key(str(value)[:40]) in _HIDING_STATUSES
    return None
