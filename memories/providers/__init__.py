import os

# onnxruntime starts its telemetry uploader on import, unless this is already set.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
