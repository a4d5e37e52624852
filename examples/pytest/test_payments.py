def test_only_the_payment_outlives_a_crash(queue_manager):
    queue_manager.put("DEV.QUEUE.1", "transfer 100", persistent=True)
    queue_manager.put("DEV.QUEUE.1", "balance enquiry", persistent=False)
    queue_manager.crash()
    assert queue_manager.get_all("DEV.QUEUE.1") == [b"transfer 100"]
