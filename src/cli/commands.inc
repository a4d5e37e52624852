// Every command. Each row names a function `int FUNCTION(Arguments&)` that returns the exit code.
//
// TENACE_COMMAND(words, function, summary) is `tenace WORDS`; a usage mistake exits with 2.
// IBM_COMMAND(name, function, usage exit code, summary) also gets a link in bin/.

// Running a queue manager

// Messages

// Persistence

// Dead letters

// The store

// IBM's control commands
IBM_COMMAND("dspmqver", run_dspmqver, 20, "Show the version")

// IBM's administration commands

// IBM's sample programs

// Access control
