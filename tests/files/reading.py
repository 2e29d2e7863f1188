from pivot.errors import InputError
from pivot.inputs.tables import scan_records


def read_records(path, **options):
    problems = []
    records = list(scan_records(path, problems, **options))
    if problems:
        raise InputError(problems)
    return records
