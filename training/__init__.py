"""Makes the weights of AutoGrey's network. `python -m training --help` tells how."""
