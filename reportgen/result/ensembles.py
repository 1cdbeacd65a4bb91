"""Until its last importer has moved."""

from reportgen.result.error_overlap import DiversityDecomposition as DiversityDecomposition
