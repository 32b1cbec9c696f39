from compliance.models.erasure import Erasure, ErasureScope
from compliance.models.export import Export, ExportChunk

__all__ = ["Erasure", "ErasureScope", "Export", "ExportChunk"]
