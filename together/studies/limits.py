"""What one study may cost a shared server. The relate command has none of these limits."""

MOST_STUDIES = 50
MOST_MEGABYTES = 200
MOST_POINTS = 2_000_000
MOST_INDIVIDUALS = 50
MOST_DAYS = 4000  # For one individual.
MOST_MOMENTS = 10_000_000  # Of all individuals together, which is what fills the memory.
MOST_SHUFFLED_MOMENTS = 3_000_000  # Of all pairs together: some ten minutes of work.
