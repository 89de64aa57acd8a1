"""Links that a site lacks.

`predictor` scores how likely two pages are to be linked, and `mentions` finds the words that could
carry a link. `suggestions` joins the two, and `edits` writes the suggestions that were accepted.
"""
