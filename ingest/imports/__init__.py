"""A file from its upload to its last stored point, and back out again."""
