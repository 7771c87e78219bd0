"""What each failure code means to someone in finance, and what happens next."""

SEND_AGAIN = "ask the sender for the whole delivery again"
CORRECT = "ask the sender for a corrected file"
ALLOW = "get what is missing or, if the delivery is right as it is, allow it on the record"
MEND = "see Failures below"

MEANINGS = {
    "MANIFEST_INVALID": ("A delivery's list of contents cannot be read", SEND_AGAIN),
    "FILE_MISSING": ("A file is missing from a delivery", SEND_AGAIN),
    "DIGEST_MISMATCH": ("A file was changed or cut short on its way", SEND_AGAIN),
    "ROW_COUNT_MISMATCH": ("A file holds a different number of rows than its sender says", SEND_AGAIN),
    "SEQUENCE_GAP": ("An earlier delivery, or some of its records, may not have arrived", ALLOW),
    "DELIVERY_CHANGED": (
        "A delivery was changed after it was imported",
        "put the original back, and deliver the change as a new one",
    ),
    "DELIVERY_OUT_OF_ORDER": ("A delivery is out of its order", "agree to its place, or skip it"),
    "FILE_UNREAD": ("A file has come that nothing reads", "deliver it properly, or say that it is not data"),
    "SCHEMA_MISMATCH": ("A file is not laid out as expected", CORRECT),
    "VALUE_INVALID": ("A value cannot be read exactly", CORRECT),
    "KEY_MISSING": ("A record has no identifier", CORRECT),
    "DUPLICATE_KEY": ("A delivery holds a record twice", CORRECT),
    "VERSION_REGRESSION": ("A record came in an older version than the one held", "ask the sender for a fresh extract"),
    "VERSION_CONFLICT": ("A record changed that should not have", CORRECT),
    "EMPTY_DATASET": ("A file is empty", ALLOW),
    "ROW_COUNT_OUT_OF_BAND": ("A delivery is unusually large or small", ALLOW),
    "CONTROL_MISMATCH": ("The rows do not add up to the sender's own totals", CORRECT),
    "DATA_WITHOUT_CONTROL": ("There are rows for which the sender gives no total", CORRECT),
    "CONTROL_WITHOUT_DATA": ("The sender gives a total for which there are no rows", CORRECT),
    "BALANCE_BREAK": ("A statement's balance does not follow from the one before", ALLOW),
    "OVERLAP_MISMATCH": ("A file does not fit the lines that came before it", ALLOW),
    "GATE_FAILED": ("A blocking rule failed", MEND),
    "STORE_ALTERED": ("Something that Crossfoot stored has been changed or lost", "restore it from a backup"),
    "UNGUARDED_READ": ("A model may count old versions of records", MEND),
    "ROLL_FORWARD_BREAK": ("The stored total did not move by what was delivered", MEND),
    "READBACK_MISMATCH": ("The figures to publish differ from the records received", MEND),
    "BUILD_INCOMPLETE": ("Not every check could be run", MEND),
    "ENGINE_ERROR": ("The database or the disk failed", "see Failures below, and run again"),
}
