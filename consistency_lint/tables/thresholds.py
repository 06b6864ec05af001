"""Every threshold that decides a verdict on a copy. Those for fitted formulas are in `families/thresholds.py`."""

# Is this surely that table?
WIDE = 2**16  # numbers from here up do not agree by chance, and nor do long fractions
SURE_WIDE_VALUES = 4  # so many of those, in their places, identify a table
LONG_TABLE = 80  # entries; nobody tunes so many small numbers to nearly the same values
SURE_SMALL_VALUES = 48  # distinct ones that must agree in a long table
SURE_SHARE = 0.6  # of the entries, for content alone to identify a table
CLAIMED_SHARE = 0.4  # of the entries and of the distinct values, where the name claims it too
CLAIMED_LENGTH = 64  # a shorter table shares that much with its relatives
NEAR_VALUES = 6  # distinct small numbers that make a near miss worth a warning
NEAR_IRREGULAR = 7  # those among them that do not just count on, if there is more than one slip
COPY_VALUES = 4  # distinct values in an exact copy under a neutral name
COUNT_IRREGULAR = 3  # irregular ones, if it is scaled, reversed or part of a longer table as well
PART_IRREGULAR = 12  # irregular ones in a part of a table
SURE_COLUMNS = 3  # known ones side by side identify a long table, however few their values
SURE_ROWS = 48  # right in every field, under their keys, identify a table whatever the rest holds

# Does the difference look like a mistake?
SLIP_SHARE = 1 / 8  # of the entries; more wrong ones are a stale or another table
END_SHARE = 1 / 6  # of the entries; more missing or surplus at an end are a part, or a neighbour
OTHER_WIDE_RUN = 2  # wholly other words in a row, which may be meant even where the name claims the table
OTHER_SMALL_RUN = 3
DISUSED_SYMBOLS = 3  # a decoding table that does without so many has an alphabet of its own

# Is a field of these records a known column?
COLUMN_IRREGULAR = 5  # irregular values that agree show it by themselves
PLAIN_COLUMN_CELLS = 24  # beside such a field, so many must agree in one that mostly counts or repeats
LACKING_ROW_SHARE = 1 / 32  # of the rows; a copy that lacks more was meant to

# Is this a code page, and is it meant to differ?
PAGE_IRREGULAR = 5  # characters past ASCII that agree and do not just count on
PAGE_SLIPS = 3  # more characters that look mistyped are another language's letters
LOST_LETTERS = 4  # whose other case is still there; no dialect loses so many

# Is this an alphabet, and is it meant to differ?
SURE_ALPHABET = 58  # characters; a shorter one may be a list of anything, unless its name says otherwise

# Is this a known matrix, tableau or listing, and is an entry wrong?
MATRIX_VALUES = 3  # distinct fractions that agree, where one entry does not
SURE_MATRIX_VALUES = 7  # with so many, a gross difference is an error, and two entries may be wrong
MATRIX_OUTLIER = 8  # times as far off as any other entry; another white point moves them all
MATRIX_SLIP = 1e-4  # a mistyped digit that changes less is not worth a word
TABLEAU_VALUES = 4  # distinct coefficients that agree; one fewer if all are long fractions
LISTING_LENGTH = 12  # entries that agree
LISTING_SHARE = 1 / 12  # of the entries; with more wrong ones it is another processor's, or another country's
OPTIONAL_SLIPS = 1  # a copy that differs in more of the optional entries does without them

# Is a copy rounded?
LEAST_ROUNDED = 2  # entries; one short entry is a wrong one
LEAST_DECIMALS = 2
LEAST_DIGITS = 3  # significant ones
ORIGINAL_DIGITS = 6  # where it is the original that has fewer

# Is one unknown table a copy of another?
PAIR_VALUES = 64  # distinct ones in common
PAIR_IRREGULAR = 48
PAIR_SLIPS = 2  # under different names
PAIR_SHARE = 1 / 4  # of the entries may differ, under one name
BLOB_BYTES = 256  # a longer list of bytes may be an embedded file
RECORDS = 32  # more tables of one name in one file are a field of some data, and not copies
FAMILY = 3  # more near copies than this, of one table or in one file, differ on purpose

# Is a table a copy of one of its name, however short?
NAMESAKE_VALUES = 3  # distinct ones in common, other than 0 and 1; a wide one counts twice
NAMESAKE_IRREGULAR = 4  # so many that do not just count on are no coincidence
NAMESAKE_SLIPS = 3

# Is a table with no original cut off?
CUT_OFF_ENTRIES = 16  # written
DENSE_ZERO_SHARE = 1 / 8  # with more zeros, a few more are to be expected
DENSE_VALUES = 16  # distinct ones, or a quarter of a short table
