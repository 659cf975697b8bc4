"""The largest inputs that are read."""

MAX_TESTS = 500_000
MAX_CELLS = 10_000_000
MAX_COVERAGE_ENTRIES = 50_000_000
MAX_FILES = 20_000
# XML, LCOV and databases are streamed, so they may be larger than text.
MAX_STREAMED_BYTES = 2_000_000_000
