"""Site generators. Each is asked what it publishes; none of its rules is copied here."""
