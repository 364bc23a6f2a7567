"""From a file to typed columns. Nothing here knows of outcomes or patients' identities.

A file travels: `sources` (its format) -> `layout` (header and rows) -> `columns` (types).
A model's new patients skip the guessing: `sources` -> `layout` -> `stored`.
"""


def __getattr__(name):  # TEMPORARY, until every caller has moved
    from importlib import import_module

    home = {"csv_text": "writing", "read_table": "loading", "Schema": "schema", "Column": "schema"}
    if name in ("Dataset", "TableOptions", "load_dataset", "read_patients", "Patients", "CellError", *home):
        return getattr(import_module(f"swarmdx.tables.{home.get(name, '_old')}"), name)
    raise AttributeError(name)
