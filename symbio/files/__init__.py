"""Files and tables: opening what users name, reading grids of cells, and writing results."""
