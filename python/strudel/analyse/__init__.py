"""Analyses of a model: vectors, similarity, categories, adjective classes and evaluation."""
