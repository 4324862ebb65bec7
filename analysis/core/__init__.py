"""The algorithms: arrays in, values out. No Django and no I/O."""
