"""What every package may use: times, text, locks, folders and events. It imports none of the others.

The launcher reads this module and `folders` on the machine's own Python, so both keep to the standard library of 3.10.
"""

VERSION = "0.1.0"
