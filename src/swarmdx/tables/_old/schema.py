from swarmdx.tables.schema import *  # noqa
