"""Quieten TensorFlow, which reads this when it is first imported."""

import os

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
