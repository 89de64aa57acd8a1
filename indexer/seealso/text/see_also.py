"""The words with which editors introduce a list of related pages."""

import re

SECTION = "See also"  # For such a list that has no heading, as in front matter.
PHRASES = (
    r"see also|ayrıca bakınız|ayrıca bkz\.?|siehe auch|voir aussi|véase también|ver também"
    r"|vedi anche|zie ook|zobacz też|см\. также"
)
_HEADINGS = (
    rf"{PHRASES}|related(?: (?:pages|articles|posts|topics|notes|links|content|reading))?"
    r"|what['’]s next|bakınız|ilgili (?:sayfalar|maddeler|yazılar|konular|başlıklar)"
    r"|articles connexes|voci correlate|関連項目|参见"
)
HEADING = re.compile(rf"^[#=* ]*+(?:{_HEADINGS})[#=*:¶ \r]*+$", re.IGNORECASE | re.MULTILINE)
