"""Which map squares a person needs, and getting them once that person has said yes."""
