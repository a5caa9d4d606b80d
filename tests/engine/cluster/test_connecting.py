"""Clusters that cannot be used are refused before anything runs; and TLS."""

import socket

import pytest
import trustme
from distributed import Security

from orchestrator import UsageError
from orchestrator.doctor import examine
from tests.engine.cluster.dask_cluster import DaskCluster
from tests.engine.cluster.work import STEPS
from tests.workspace import python


@pytest.fixture(autouse=True)
def flow(ws):
    ws.write("steps.py", STEPS)
    ws.workflow(python("it", "where"), outputs={"it": "${it}"})


def refusal(ws, **setting):
    ws.configure(dask=setting)
    with pytest.raises(UsageError) as raised:
        ws.run()
    assert ws.project.runs() == []
    return str(raised.value)


def doctor(ws):
    return [(one.status, one.message) for one in examine(ws.root) if one.part == "cluster"]


@pytest.mark.parametrize("listens", [False, True])
def test_a_scheduler_that_does_not_answer_is_named(ws, listens):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listens:
            silent.listen()
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        assert f"the Dask scheduler at tcp://{address} cannot be reached" in refusal(ws, address=address, timeout=0.5)


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ({"address": "http://127.0.0.1:8787/status"}, "Write it as tcp://HOST:8786"),
        ({"address": "127.0.0.1"}, "Write it as tcp://HOST:8786"),
        ({"address": "tls://127.0.0.1:1"}, "needs certificates"),
        ({"adress": "tcp://127.0.0.1:1"}, 'Did you mean "address"?'),
        ({"address": "tls://127.0.0.1:1", "tls": {"ca_file": "no.pem", "cert": "steps.py"}}, "dask.tls.ca_file"),
        ({"address": "tls://127.0.0.1:1", "tls": {"ca_file": "steps.py", "cert": "steps.py"}}, "must be PEM"),
    ],
)
def test_a_mistake_in_the_setting_is_named(ws, setting, said):
    assert said in refusal(ws, **setting)


def test_doctor_counts_the_workers(ws, cluster):
    ws.configure(dask=cluster.address)
    assert doctor(ws) == [("ok", f"{cluster.address}: workers: 2, threads: 2")]


def test_a_cluster_that_is_empty_or_has_unfit_workers_is_refused(ws, tmp_path):
    """Each of those workers has a `sitecustomize` that makes it so. The scheduler needs no orchestrator."""
    changes = {
        "without": "sys.modules['orchestrator'] = None",
        "older": "import orchestrator as o; o.__version__ = '0.0.1'",
    }
    for name, change in changes.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "sitecustomize.py").write_text(f"import sys; {change}")
    with DaskCluster(tmp_path, PYTHONPATH=str(tmp_path / "without")) as own:
        assert f"Start one: dask worker {own.address}" in refusal(ws, address=own.address, timeout=2)
        own.staffed(1, PYTHONPATH=str(tmp_path / "without")).staffed(2, PYTHONPATH=str(tmp_path / "older"))
        said = refusal(ws, address=own.address)
        assert "does not have orchestrator" in said and "has orchestrator 0.0.1+" in said
        assert doctor(ws) == [("failed", said)]


def test_a_cluster_with_tls_serves_only_those_with_its_certificates(ws, tmp_path):
    for name in ("ours", "other"):
        authority = trustme.CA()
        ws.write(f"{name}/ca.pem", authority.cert_pem.bytes())
        certificate = authority.issue_cert("127.0.0.1")
        ws.write(f"{name}/cert.pem", certificate.cert_chain_pems[0].bytes())
        ws.write(f"{name}/key.pem", certificate.private_key_pem.bytes())
    tls = {"ca_file": "ours/ca.pem", "cert": "ours/cert.pem", "key": "ours/key.pem"}
    ca, cert, key = (str(ws.root / file) for file in tls.values())
    options = ["--protocol", "tls", "--tls-ca-file", ca, "--tls-cert", cert, "--tls-key", key]
    with DaskCluster(
        tmp_path, *options, security=Security(tls_ca_file=ca, tls_client_cert=cert, tls_client_key=key)
    ) as own:
        address = own.staffed(1).address
        stranger = tls | {"cert": "other/cert.pem", "key": "other/key.pem"}
        assert "the same TLS settings" in refusal(ws, address=address, tls=stranger, timeout=1)
        assert "the same TLS settings" in refusal(ws, address=address.replace("tls", "tcp"), timeout=1)
        assert "is not encrypted" in refusal(ws, address=address.replace("tls", "tcp"), tls=tls)
        ws.configure(dask={"tls": tls})
        assert ws.run(dask=address).outputs["it"] in own.workers
