"""The pathway map: what to draw (network), where (layout), and with which shapes (drawing)."""
