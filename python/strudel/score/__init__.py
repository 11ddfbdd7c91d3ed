"""From counts to weighted, typed properties, a part of the concepts at a time."""
