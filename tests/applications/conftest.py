from tests.runner.conftest import _own_folder, no_pauses, server  # noqa: F401
