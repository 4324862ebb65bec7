"""The compiled kernels. Positions are complex numbers, in metres."""
