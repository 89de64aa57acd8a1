"""Finding the page of each item in a catalogue."""
