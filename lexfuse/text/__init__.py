"""What a token is: the normal form, the patterns and each language's rules. Standard library only."""
