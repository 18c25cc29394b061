"""Who is writing: the author network, its embedding and the rating models."""
