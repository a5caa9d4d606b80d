"""Running nodes' functions on the workers of a Dask cluster. The journal and every effect stay in this process."""
