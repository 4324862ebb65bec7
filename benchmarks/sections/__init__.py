"""Each module has `measure(bench)`, which yields tables. They run in this order, the server filling up as they go."""

SECTIONS = {
    "accuracy": "scores on the lives and diaries in ../shared",
    "clustering": "the comparisons of Kirmse et al. 2011, on the same lives",
    "analysis": "from arrays to places, against trackintel",
    "relating": "the attraction test: its speed, and its false calls",
    "readers": "each file format, without the database",
    "roads": "road fitting, street tiles and names",
    "commands": "each command, from its start to its end",
    "phones": "single posts and batches, against a bare view",
    "imports": "from an upload to a finished dashboard, against a bare COPY",
    "pages": "every page, API call and tile, as history grows",
    "browser": "all of history against one day, in Chromium",
    "exports": "every export, against a bare COPY",
    "changes": "one new point or one correction, as history grows",
    "courier": "places and commutes of 110,000 visits, against a fifth of them",
    "turns": "one turn of the timeline, for a parked tracker and a lorry that never stops",
    "neighbours": "a bystander, while another account makes the most work that it can",
    "squares": "from a yes to named places in 40 towns, against a bare download",
    "together": "a comparison and a study, through the workers",
    "tasks": "each background task",
    "footprint": "memory at rest, and a second start",
}
