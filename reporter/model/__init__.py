"""The data that passes between stages. It imports no stage."""
