"""What every part shares, and that knows no game: errors, tables of results, threads, files."""
