"""The processes of a server: the supervisor, its workers, and their background builds."""
