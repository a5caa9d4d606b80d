from tests.workspace import node, origins


def test_a_cached_files_node_names_the_files_that_it_left_out_again(ws):
    ws.write("notes/a.txt", "fine")
    ws.write("notes/b.txt", b"\x89PNG\0\0\0")
    ws.workflow(node("notes", "files", {"folder": "notes", "skip_unreadable": True}, cache=True))
    first, second = ws.run(), ws.run()
    assert (origins(second), second.notices) == ({"notes": "cached"}, first.notices)
    assert "notes/b.txt" in second.notices[0]
