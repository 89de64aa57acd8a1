"""Where a text names a page without linking it, and how to write that link.

`prose` leaves out code, addresses and links, `names` finds names in the rest, and `habits`
says how likely the site's writers would be to link each. `finder` joins them over a store.
"""
