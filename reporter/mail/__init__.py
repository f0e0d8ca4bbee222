"""Mail from a finished build: each PDF goes to its own audience, once."""
