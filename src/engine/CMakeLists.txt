tenace_layer(engine USES tenace_auth tenace_store
             PARTS common timers queue definitions work produce consume pubsub events calls
             SHARED calls.h status.h)
