"""Retrieval: from a vector to its neighbours, by FAISS, by postings and among changed pages."""
