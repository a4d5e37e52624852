from harness import BUILD, ROOT

import mqi


def test_the_bank_program_keeps_its_transfer_over_a_kill(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(ORDERS)")
    bank = qmgr.home.compile(ROOT / "examples" / "bank.c")
    qmgr.home.run(bank, "send", "QM1", "ORDERS")
    with mqi.connect("QM1") as conn:
        assert [message.md.Persistence for message in conn.browse("ORDERS")] == [1, 0]
    qmgr.restart(kill=True)
    assert qmgr.home.run(bank, "receive", "QM1", "ORDERS").stdout == "got: transfer 100 EUR (persistent)\n"
    assert qmgr.depth("ORDERS") == 0


def test_the_tour_shows_what_it_says_and_leaves_nothing(home):
    tour = home.run(ROOT / "examples" / "tour.sh", env={"TENACE_BUILD": str(BUILD), "TMPDIR": str(home.path)})
    _, before, after_kill, _, after_stop = tour.stdout.split("\n== ")
    assert "A crash would lose 1 message." in before
    assert [line for line in after_kill.splitlines() if "got:" in line] == [
        "got: transfer 100 EUR (persistent)"
    ]
    assert "drops 1 non-persistent message: 1 on PAYMENTS" in after_stop
    assert "sent to the queue" in after_stop and "sent to the alias" not in after_stop
    assert list(home.path.iterdir()) == []
