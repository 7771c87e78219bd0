"""What the reader refuses. Each limit is far above real use, and is checked before the memory is spent."""

MEGABYTE = 1 << 20

LINE_CHARACTERS = 2_000_000
COLUMNS = 2_000
TITLE_LINES = 1_000
FAILURES_PER_FILE = 1_000

# A gzip file or a zip may unpack to the larger of these two.
UNPACKED_BYTES = 256 * MEGABYTE
UNPACKED_RATIO = 200

ZIPPED_FILES = 10_000

WORKBOOK_BYTES = 512 * MEGABYTE
SHEET_CELLS = 10_000_000
# An OFX file is held in memory. The others are read as streams.
BANK_FILE_BYTES = {**dict.fromkeys(("camt.053", "mt940", "bai2"), 2048 * MEGABYTE), "ofx": 128 * MEGABYTE}
BANK_RECORD = 100_000
# An entry's reference, counterparty and narrative are each cut to this many characters.
BANK_TEXT = 4_000
PARQUET_ROWS = 1_000_000_000

# Short rows are padded to the widest, so one very wide row must not multiply a long file.
PADDED_CELLS = 10_000_000
PADDED_RATIO = 50
