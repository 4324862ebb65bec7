"""What is derived from points, and the corrections laid on top."""
