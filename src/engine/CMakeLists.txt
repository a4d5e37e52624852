tenace_layer(engine USES tenace_auth tenace_store
             PARTS common timers queue definitions work produce consume pubsub events calls
             SHARED activity.h calls.h event.h history_entry.h status.h)
