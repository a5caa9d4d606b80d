import pytest

from tests.engine.cluster.dask_cluster import DaskCluster


@pytest.fixture(scope="package")
def shared_cluster(tmp_path_factory):
    with DaskCluster(tmp_path_factory.mktemp("cluster")) as started:
        yield started


@pytest.fixture
def cluster(shared_cluster):
    """Two workers of one thread each. Those that an earlier test killed are replaced."""
    return shared_cluster.staffed(2)
