"""Decoders that run on the host: functions in C or C++, and programs in any language."""
