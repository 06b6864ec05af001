"""Constant expressions, evaluated as the language's compiler would."""
