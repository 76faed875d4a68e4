"""Saved fits. Each model states and restores what it has learnt, and all the rest is here.

docs/saving.md is the contract. A file is never trusted: it gives readings, options and learnt
numbers, each checked as it is read, and every offset and index is worked out anew from those.
"""
