// The parts of a running queue manager, in the order in which they start. Each row names a function
// `std::unique_ptr<Service> FACTORY(Context&)`. A factory that only adds control verbs returns null.

// Status
TENACE_SERVICE(make_snapshot_verb)
TENACE_SERVICE(make_status_service)
TENACE_SERVICE(make_service_manager_link)

// The store

// Administration
TENACE_SERVICE(make_administration)

// Doors: the local socket, listeners
TENACE_SERVICE(make_doors)
TENACE_SERVICE(make_client_channels)
TENACE_SERVICE(make_listeners)

// Access control. It stops before the doors, and so answers the connections that wait for it.
TENACE_SERVICE(make_access_service)
TENACE_SERVICE(make_passwords)

// Channels
TENACE_SERVICE(make_message_channels)

// Programs that use all of the above
TENACE_SERVICE(make_service_programs)
