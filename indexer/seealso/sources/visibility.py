"""The fields by which a row or a note says that it is not for readers."""

import re

from seealso.sources.tables.columns import header_key

_YES = {"true", "yes", "y", "t", "1", "10", "on", "x", "evet", "e", "dogru", "wahr", "vrai"}
_NO = {"false", "no", "n", "f", "0", "00", "off", "hayir", "h", "yanlis", "falsch", "faux"}

# Keys as `header_key` gives them.
HIDING_FLAGS = {
    "hidden", "ishidden", "draft", "isdraft", "private", "isprivate", "noindex", "unlisted",
    "deleted", "isdeleted", "trashed", "headless", "gizli", "taslak", "silindi", "silinmis",
    "unpublished", "isunlisted", "istrashed",
}  # fmt: skip
SHOWING_FLAGS = {
    "published", "ispublished", "publish", "public", "ispublic", "visible", "isvisible",
    "productvisible", "productonline", "active01", "yayinda", "yayimlanmis", "yayinlanmis",
    "yayimlandi", "yayinlandi", "veroffentlicht", "publie", "publicado",
}  # fmt: skip
SECRETS = {"password", "postpassword", "parola", "sifre", "deletedat"}
STATUSES = {
    "status", "poststatus", "visibility", "visibilityincatalog", "catalogvisibility",
    "publicationstatus", "publishstatus", "moderationstate", "durum", "katalogdagorunurluk",
    "sichtbarkeitimkatalog",
}  # fmt: skip
VISIBILITY_KEYS = HIDING_FLAGS | SHOWING_FLAGS | SECRETS | STATUSES
_HIDING_STATUSES = HIDING_FLAGS | {
    "autodraft", "pending", "pendingreview", "future", "scheduled", "trash", "unpublished",
    "protected", "passwordprotected", "secret", "ozel", "cop", "beklemede", "zamanlanmis",
    "archived", "disabled", "notvisibleindividually", "inreview", "pasif",
}  # fmt: skip
# WooCommerce marks a draft -1 and a product under review 2, Joomla a trashed article -2, and
# Magento a disabled product 2. WooCommerce puts an apostrophe before the minus.
_UNPUBLISHED_NUMBER = re.compile(r"'?([-−]\d+|2)(\.0+)?|\(\d+\)|\d+-")


def flag(value: object) -> bool | None:
    """True or false in any usual spelling; None for anything else."""
    key = header_key(str(value)[:20])
    return True if key in _YES else False if key in _NO else None


def hides(key: str, value: object) -> bool | None:
    """Whether this field hides its page, or None if it does not say. An unclear flag hides."""
    if value is None or not str(value).strip():
        return None
    if key in HIDING_FLAGS:
        return flag(value) is not False
    if key in SHOWING_FLAGS:
        if _UNPUBLISHED_NUMBER.fullmatch(str(value).strip()) or _names_a_draft(value):
            return True
        shown = flag(value)
        return None if shown is None else not shown
    if key in SECRETS:
        return value is not False and str(value) not in ("NULL", "\\N")
    if key in STATUSES:
        return _names_a_draft(value) or str(value).strip().lower() in ("0", "0.0", "false", "-1")
    return None


def _names_a_draft(value: object) -> bool:
    return header_key(str(value)[:40]) in _HIDING_STATUSES
