"""Putting runs into states that would take days, or a crash, to come about."""

from orchestrator.journal.store import Store


def age(ws, run_id, days):
    with Store(ws.root) as store:
        sql = "UPDATE runs SET started = started - ?1, updated = updated - ?1 WHERE id = ?2 RETURNING number"
        ((number,),) = store.query(sql, [days * 86400, run_id])
        store.query("UPDATE events SET time = time - ? WHERE run = ?", [days * 86400 * 10**6, number])


def orphan(ws, run_id):
    """As its row is left when its process is killed."""
    with Store(ws.root) as store:
        store.query("UPDATE runs SET status = 'running', questions = 0 WHERE id = ?", [run_id])
