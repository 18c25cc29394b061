"""What scores say about groups, periods and the words behind a difference."""
