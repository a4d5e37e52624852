import manual
from record import Record


def test_the_manual_shows_the_committed_results():
    files = manual.render(Record.load(manual.RESULTS))
    assert [file.name for file, text in files.items() if file.read_text() != text] == [], (
        "scripts/bench manual"
    )
    shown = [block[2] for text in files.values() for block in manual.BLOCK.finditer(text)]
    assert sorted(shown) == sorted(manual.BLOCKS)
