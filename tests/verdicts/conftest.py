from tests.entry_points.support import command, folder, no_audit  # noqa: F401
