"""The default model, which ranks by relatedness: the same subject and closest siblings first."""
