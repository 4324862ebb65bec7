class UnusableExtract(Exception):
    """No region can be made from this extract. The message is a sentence for the admin."""
