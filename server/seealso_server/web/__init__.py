"""The web page, the readers' page of a study and the embeddable box.

The page is static files that call the same API as any client. The routes under /web/ give it the
few things that the API does not; they are no part of the API, and may change with the page.
"""
