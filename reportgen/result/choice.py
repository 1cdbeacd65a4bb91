"""Until its last importer has moved."""

from reportgen.result.stability import MoreData as MoreData
