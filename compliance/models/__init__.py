from compliance.models.erasure import Erasure, ErasureScope
from compliance.models.export import Export, ExportChunk
from compliance.models.imports import Import, ImportMark, ImportProblem, WaitingRow

__all__ = ["Erasure", "ErasureScope", "Export", "ExportChunk", "Import", "ImportMark", "ImportProblem", "WaitingRow"]
