"""Fit a spec to a Spark DataFrame, and transform one, in the caller's own session.

features = featcol.spark.fit("spec.json", spark.read.parquet("s3a://bucket/days"), "fitted")
featcol.spark.transform(features, frame, passthrough=["user_id"]).write.parquet("s3a://bucket/out")
"""

from featcol.spark._fit import fit
from featcol.spark._transform import transform

__all__ = ["fit", "transform"]
