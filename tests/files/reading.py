from pivot.errors import InputError
from pivot.inputs import tables
from pivot.inputs.text import Findings, summarised


def read_records(path, columns, **options):
    records = tables.read_records(path, findings := Findings(), columns.__contains__, **options)
    if findings.errors:
        raise InputError(summarised(findings.errors))
    return records
