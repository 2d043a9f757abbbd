from shelfsort.stages.feeds.locations import expand


def test_hidden_files_are_left_out_of_the_current_folder_too(write, tmp_path, monkeypatch):
    for name in ("a.csv", ".b.csv", ".venv/c.json"):
        write("name", name)
    monkeypatch.chdir(tmp_path)
    assert [str(path) for path in expand(".", [])] == ["a.csv"]
