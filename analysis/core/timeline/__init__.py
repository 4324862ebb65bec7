"""From points to visits and trips. Start at `build`."""
