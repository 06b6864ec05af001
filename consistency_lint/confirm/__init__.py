"""Probes and oracles, one module an op."""
