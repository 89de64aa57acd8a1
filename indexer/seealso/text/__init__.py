"""From text to terms: link markup, words, their normalised forms, and lemmas or stems."""
