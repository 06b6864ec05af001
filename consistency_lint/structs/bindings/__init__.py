"""The structs with which another language binds those of C."""
