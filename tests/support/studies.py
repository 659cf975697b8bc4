"""Reading a study's result."""


def cells(result, table, *columns, **where):
    """These columns of the table's rows that have the values in `where`."""
    [rows] = [found.rows for found in result.tables if found.name == table]
    return [tuple(row[c] for c in columns) for row in rows if where.items() <= row.items()]
