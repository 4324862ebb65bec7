"""Comparing two linked people: what they agree to, and what a worker then computes."""
