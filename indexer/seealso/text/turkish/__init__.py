"""Turkish lemmas, from Zemberek's lexicon and grammar."""
