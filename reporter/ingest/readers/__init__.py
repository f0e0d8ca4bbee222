"""Files and DataFrames to raw tables of cells."""
