"""Charts. `charts` describes each as a `Drawing`, which `svg_backend` or `matplotlib_backend` renders."""
