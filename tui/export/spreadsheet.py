"""CSV that reads rightly both in Excel and in a program."""

import csv
import io

BYTE_ORDER_MARK = "\ufeff"


def for_spreadsheets(table: str) -> str:
    """To be written as UTF-8. A table that is all ASCII needs nothing, and stays as it is.

    Excel takes a file for UTF-8 only if it begins with a byte order mark. `csv.DictReader` takes
    that mark for a part of the first column's name, so the column comes again, last, unmarked.
    """
    if table.isascii():
        return table
    marked = io.StringIO()
    rows = csv.reader(io.StringIO(table))
    csv.writer(marked, lineterminator="\n").writerows([*row, row[0]] for row in rows)
    return BYTE_ORDER_MARK + marked.getvalue()
