"""Words what is wrong with a table as a finding."""
