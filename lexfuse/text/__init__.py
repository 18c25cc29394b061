"""What a token is: characters, the normal form, and each language's rules."""
