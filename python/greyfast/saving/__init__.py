"""The file that holds a saved fit, and the parts of it that know nothing of models.

docs/saving.md is the contract. A file is never trusted: it gives readings, options and learnt
numbers, each checked as it is read, and every offset and index is worked out anew from those.
"""
