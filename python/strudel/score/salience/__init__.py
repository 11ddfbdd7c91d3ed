"""The salience ranking: how likely people are to name a property, judged from counts, types and neighbours.

It reads the counts four times: for totals, twice for the concepts that serve as neighbours, and to rank.
"""
