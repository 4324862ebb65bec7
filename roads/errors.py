OUT_OF_MEMORY = "The system stopped the build, most likely for lack of memory. Use the extract of a smaller area."


class UnusableExtract(Exception):
    """No region can be made from this extract. The message is a sentence for the admin."""
