"""Two ways to run a kernel, behind one interface."""
