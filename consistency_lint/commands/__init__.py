"""One module a command. Each has `run(options, inputs)`, which returns what to print and the exit status."""
