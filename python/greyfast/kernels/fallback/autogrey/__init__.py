"""The twins of cpp/autogrey, file for file. The reasons for the rules are given there."""
