from compliance.models.erasure import Erasure, ErasureScope

__all__ = ["Erasure", "ErasureScope"]
