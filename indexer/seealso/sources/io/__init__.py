"""Files, archives and XML as streams, within the limits on input."""
