"""The outside: files, git, processes, workers, and the cache."""
