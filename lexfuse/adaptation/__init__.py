"""What labelled text teaches: how far to trust each lexicon, and a domain's own terms."""
