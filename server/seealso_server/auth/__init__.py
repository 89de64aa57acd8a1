"""Who may call: keys, and the checks that keep other sites from a server without any."""
