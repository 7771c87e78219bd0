"""What the reader refuses. Each limit is far above real use, and is checked before the memory is spent."""

MEGABYTE = 1 << 20

LINE_CHARACTERS = 2_000_000
COLUMNS = 2_000
TITLE_LINES = 1_000
FAILURES_PER_FILE = 1_000

# A gzip file may unpack to the larger of these two.
UNPACKED_BYTES = 256 * MEGABYTE
UNPACKED_RATIO = 200

WORKBOOK_BYTES = 512 * MEGABYTE
SHEET_CELLS = 10_000_000
PARQUET_ROWS = 1_000_000_000

# Short rows are padded to the widest, so one very wide row must not multiply a long file.
PADDED_CELLS = 10_000_000
PADDED_RATIO = 50
