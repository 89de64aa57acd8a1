"""A site teaches the blend its own habits: a correction that is learned from its editors' lists."""
