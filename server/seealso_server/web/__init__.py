"""The web page, the readers' page of a study and the embeddable box.

The page is static files that call the same API as any client. The routes under /web/ give it the
few things that the API does not; they are no part of the API, and may change with the page.

The files in static/ need no build step, and are read when the server starts. Text from the index
only ever becomes text nodes, and only http and https addresses become links or pictures. The words
are in static/words/. The tests in tests/server/web drive Chromium through Playwright.
"""
