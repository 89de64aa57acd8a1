"""Links and title mentions between pages."""
