"""The runtime and the embedded services, for `run` and the installed `sojourn`. Knows no Django."""
