from tests.entry_points.support import case, command, folder, no_audit  # noqa: F401
