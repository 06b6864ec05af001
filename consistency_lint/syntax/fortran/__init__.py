"""Fortran, where blanks and letter case mean nothing, and many statements may declare or fill one array."""
