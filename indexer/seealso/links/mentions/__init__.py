"""Finds where a text names a page without linking it. `finder` runs these steps over a store.

1. `prose` sets aside code, URLs, paths, markup, headings and existing links.
2. `names` searches the rest for titles, aliases and the words of the site's own links. Letter case
   and the last word's inflection may differ, but punctuation may not, so "lisp" is no mention of
   "*LISP". The longest name wins, and "York" is no mention inside "New York". Turkish takes endings
   on the same lemma, so "ölümden" mentions "ölüm" and "ölümsüz" does not.
3. A number, a single letter or an everyday word such as "go" counts only where it is capitalised as
   a name, or is written as one of the site's links has it.
4. `habits` says how likely the site's writers would be to link each mention. It reads up to 2
   million characters, and is kept beside the generation. A site with under 100 links is judged by
   the words alone: long, rare and capitalised names score higher.
5. `scores` raises the pages that fit the text's subject, by the model `links`, and chooses between
   pages of one name. A site of over 1,000 pages uses that model's shipped weights here.
"""
