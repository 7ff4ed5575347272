"""Files on a disk or on HDFS: the stages' parts, their receipts, and the published results."""
