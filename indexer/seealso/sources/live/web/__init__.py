"""Sites that are read over HTTP, as an anonymous visitor would."""
