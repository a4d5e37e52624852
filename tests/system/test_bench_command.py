def test_bench_measures_both_kinds_and_leaves_no_queue(home, qmgr):
    output = home.run("tenace", "bench", "QM1", "--milliseconds", "20", "--connections", "3").stdout
    rates = [int(line.split()[-3]) for line in output.splitlines()[1:5]]
    assert min(rates) > 0
    assert "With 3 connections, a persistent message takes" in output
    assert "AMQ8147" in qmgr.mqsc("DISPLAY QLOCAL(TENACE.BENCH.*)", check=False)
    assert home.run("tenace", "bench", "NOSUCH", check=False).returncode == 1
