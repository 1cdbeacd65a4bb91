"""Charts as data, and drawing them with matplotlib. Nothing here knows what a chart is about.

`chart` and `palette` are plain data. The other modules import matplotlib, which takes almost half a second,
so they are imported only when something is drawn.
"""
