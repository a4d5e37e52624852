// Every command. Each row names a function `int FUNCTION(Arguments&)` that returns the exit code.
//
// TENACE_COMMAND(words, function, summary) is `tenace WORDS`; a usage mistake exits with 2.
// IBM_COMMAND(name, function, usage exit code, summary) also gets a link in bin/.

// Running a queue manager
TENACE_COMMAND("dev", run_dev, "Run a queue manager to try things on, creating it if needed")
TENACE_COMMAND("serve", run_serve, "Run a queue manager in the foreground")
TENACE_COMMAND("status", run_status, "Show what each queue holds, and what a restart would lose")
TENACE_COMMAND("attributes", run_attributes, "List the attributes of each type of object, and what Tenace does with them")
TENACE_COMMAND("bench", run_bench, "Measure what persistence costs on the disk of a queue manager")

// A queue manager for tests
TENACE_COMMAND("run", run_run, "Run a command against a private queue manager, and then remove that")
TENACE_COMMAND("crash", run_crash, "Kill the private queue manager, start it again, and list what was purged")
TENACE_COMMAND("restart", run_restart, "Stop the private queue manager cleanly if it runs, and start it again")

// Messages
TENACE_COMMAND("put", run_put, "Put messages from text, files or a pipe")
TENACE_COMMAND("get", run_get, "Take messages off a queue")
TENACE_COMMAND("browse", run_browse, "List a queue's messages, and why each is or is not persistent")
TENACE_COMMAND("env", run_env, "Print the variables that make programs and bindings find Tenace")

// Persistence
TENACE_COMMAND("explain", run_explain, "Show which definition decides a put's persistence")
TENACE_COMMAND("audit", run_audit, "Find routes that can lose messages, live or in MQSC files")

// Monitoring
TENACE_COMMAND("history", run_history, "Show who changed what, and when")
IBM_COMMAND("dspmqrte", run_dspmqrte, 20, "Trace the route to a queue, with the persistence on each hop")
IBM_COMMAND("amqsevt", run_amqsevt, 99, "Print event and statistics messages")

// Dead letters
TENACE_COMMAND("dlq list", run_dlq_list, "Show the dead letters, and why each is one")
TENACE_COMMAND("dlq retry", run_dlq_retry, "Put dead letters to where they were going")
TENACE_COMMAND("dlq discard", run_dlq_discard, "Throw dead letters away")
IBM_COMMAND("runmqdlq", run_runmqdlq, 20, "Handle dead letters by a table of rules")

// Moving from IBM MQ
TENACE_COMMAND("migrate", run_migrate, "Say which definitions of IBM queue managers work here, and what the others need")
TENACE_COMMAND("bridge", run_bridge, "Carry messages to and from a foreign queue manager")
IBM_COMMAND("dmpmqmsg", run_dmpmqmsg, 2, "Unload, load, copy or move messages")

// The store
TENACE_COMMAND("verify", run_verify, "Check a stopped queue manager's store, or a backup, for damage")
TENACE_COMMAND("backup", run_backup, "Copy a queue manager's definitions and persistent messages, even while it runs")
TENACE_COMMAND("restore", run_restore, "Bring a queue manager back from a backup")
TENACE_COMMAND("salvage", run_salvage, "Copy what is readable from a damaged store, and list what is not")

// Replicated groups
TENACE_COMMAND("group dev", run_group_dev, "Run three instances of a queue manager on this machine, to try failover")
TENACE_COMMAND("group convert", run_group_convert, "Make a stopped queue manager the first instance of a group")
TENACE_COMMAND("group rejoin", run_group_rejoin, "Set an instance's store aside, so that it copies the others")
TENACE_COMMAND("group recover", run_group_recover, "Start a new group from one instance, after losing the majority")
TENACE_COMMAND("group leave", run_group_leave, "Make a lone queue manager of one instance's copy")

// IBM's control commands
IBM_COMMAND("crtmqm", run_crtmqm, 39, "Create a queue manager")
IBM_COMMAND("strmqm", run_strmqm, 39, "Start a queue manager")
IBM_COMMAND("endmqm", run_endmqm, 39, "Stop a queue manager")
IBM_COMMAND("dltmqm", run_dltmqm, 39, "Delete a queue manager, with all its messages")
IBM_COMMAND("dspmq", run_dspmq, 36, "List queue managers and their states")
IBM_COMMAND("dspmqver", run_dspmqver, 20, "Show the version")
IBM_COMMAND("dspmqtrn", run_dspmqtrn, 36, "List the XA transactions that are in doubt")
IBM_COMMAND("rsvmqtrn", run_rsvmqtrn, 36, "Commit or back out a transaction that is in doubt")
IBM_COMMAND("runmqtrm", run_runmqtrm, 20, "Start programs when their queues have messages")
IBM_COMMAND("runmqlsr", run_runmqlsr, 20, "Run a listener")
IBM_COMMAND("endmqlsr", run_endmqlsr, 20, "End all listeners")
IBM_COMMAND("runmqchl", run_runmqchl, 20, "Run a channel")
IBM_COMMAND("runmqchi", run_runmqchi, 20, "Say that no channel initiator is needed")
IBM_COMMAND("strmqcsv", run_strmqcsv, 20, "Say that the command server runs")
IBM_COMMAND("dspmqcsv", run_dspmqcsv, 20, "Show the command server's state")
IBM_COMMAND("amqsstop", run_amqsstop, 20, "End the connections of a process")
IBM_COMMAND("dspmqinf", run_dspmqinf, 39, "Show where a queue manager lives")
IBM_COMMAND("mqlicense", run_mqlicense, 20, "Say that there is no licence to accept")
IBM_COMMAND("setmqinst", run_setmqinst, 20, "Say that there is no primary installation")

// IBM's administration commands
IBM_COMMAND("mqrc", run_mqrc, 2, "Give a reason code's name or number")
IBM_COMMAND("runmqsc", run_runmqsc, 20, "Run MQSC commands")
IBM_COMMAND("dmpmqcfg", run_dmpmqcfg, 20, "Write the definitions as an MQSC script")

// IBM's sample programs
IBM_COMMAND("amqsput", run_amqsput, 99, "Put each line of standard input as a message")
IBM_COMMAND("amqsget", run_amqsget, 99, "Get and print messages")
IBM_COMMAND("amqsbcg", run_amqsbcg, 4, "Browse messages, with their descriptors")
IBM_COMMAND("amqsputc", run_amqsput, 99, "amqsput as a client")
IBM_COMMAND("amqsgetc", run_amqsget, 99, "amqsget as a client")
IBM_COMMAND("amqsbcgc", run_amqsbcg, 4, "amqsbcg as a client")
IBM_COMMAND("amqspub", run_amqspub, 99, "Publish each line of standard input")
IBM_COMMAND("amqssub", run_amqssub, 99, "Subscribe, and print the publications")
IBM_COMMAND("amqspubc", run_amqspub, 99, "amqspub as a client")
IBM_COMMAND("amqssubc", run_amqssub, 99, "amqssub as a client")
IBM_COMMAND("amqsphac", run_amqsphac, 99, "Put numbered messages as a client that reconnects")
IBM_COMMAND("amqsghac", run_amqsghac, 99, "Get messages as a client that reconnects")

// Access control
TENACE_COMMAND("user add", run_user_add, "Add a user, or set its password")
TENACE_COMMAND("user remove", run_user_remove, "Remove a user")
TENACE_COMMAND("user list", run_user_list, "List the users and their groups")
IBM_COMMAND("setmqaut", run_setmqaut, 36, "Grant or revoke rights")
IBM_COMMAND("dspmqaut", run_dspmqaut, 36, "Show a user's or a group's rights")
