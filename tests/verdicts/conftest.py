from tests.doors.support import command, folder, no_audit  # noqa: F401
