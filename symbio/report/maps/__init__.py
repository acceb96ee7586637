"""The pathway map: what to draw (network), where (layout, grid, annealing), and with which shapes (drawing)."""
