// Every verb: VERB(name, function, (parameters), arguments...). The completion code and reason follow the
// parameters. VALUE(type) and value_of(name) mark an input that C passes by value and COBOL by reference.

VERB(MQCONN, mq_conn, (PMQCHAR name, PMQHCONN conn), name, conn)
VERB(MQCONNX, mq_connx, (PMQCHAR name, PMQCNO cno, PMQHCONN conn), name, cno, conn)
VERB(MQDISC, mq_disc, (PMQHCONN conn), conn)
VERB(MQBEGIN, mq_begin, (VALUE(MQHCONN) conn, PMQVOID bo), value_of(conn), bo)
VERB(MQCMIT, mq_cmit, (VALUE(MQHCONN) conn), value_of(conn))
VERB(MQBACK, mq_back, (VALUE(MQHCONN) conn), value_of(conn))
VERB(MQSTAT, mq_stat, (VALUE(MQHCONN) conn, VALUE(MQLONG) type, PMQVOID sts), value_of(conn), value_of(type), sts)

VERB(MQOPEN, mq_open, (VALUE(MQHCONN) conn, PMQVOID od, VALUE(MQLONG) options, PMQHOBJ object),
     value_of(conn), od, value_of(options), object)
VERB(MQCLOSE, mq_close, (VALUE(MQHCONN) conn, PMQHOBJ object, VALUE(MQLONG) options),
     value_of(conn), object, value_of(options))
VERB(MQINQ, mq_inq,
     (VALUE(MQHCONN) conn, VALUE(MQHOBJ) object, VALUE(MQLONG) count, PMQLONG selectors,
      VALUE(MQLONG) integer_count, PMQLONG integers, VALUE(MQLONG) length, PMQCHAR text),
     value_of(conn), value_of(object), value_of(count), selectors, value_of(integer_count), integers, value_of(length), text)
VERB(MQSET, mq_set,
     (VALUE(MQHCONN) conn, VALUE(MQHOBJ) object, VALUE(MQLONG) count, PMQLONG selectors,
      VALUE(MQLONG) integer_count, PMQLONG integers, VALUE(MQLONG) length, PMQCHAR text),
     value_of(conn), value_of(object), value_of(count), selectors, value_of(integer_count), integers, value_of(length), text)

VERB(MQPUT, mq_put,
     (VALUE(MQHCONN) conn, VALUE(MQHOBJ) object, PMQVOID md, PMQVOID pmo, VALUE(MQLONG) length, PMQVOID data),
     value_of(conn), value_of(object), md, pmo, value_of(length), data)
VERB(MQPUT1, mq_put1,
     (VALUE(MQHCONN) conn, PMQVOID od, PMQVOID md, PMQVOID pmo, VALUE(MQLONG) length, PMQVOID data),
     value_of(conn), od, md, pmo, value_of(length), data)
VERB(MQGET, mq_get,
     (VALUE(MQHCONN) conn, VALUE(MQHOBJ) object, PMQVOID md, PMQVOID gmo, VALUE(MQLONG) room, PMQVOID data,
      PMQLONG length),
     value_of(conn), value_of(object), md, gmo, value_of(room), data, length)

VERB(MQCB, mq_cb,
     (VALUE(MQHCONN) conn, VALUE(MQLONG) operation, PMQVOID cbd, VALUE(MQHOBJ) object, PMQVOID md, PMQVOID gmo),
     value_of(conn), value_of(operation), cbd, value_of(object), md, gmo)
VERB(MQCTL, mq_ctl, (VALUE(MQHCONN) conn, VALUE(MQLONG) operation, PMQVOID ctlo),
     value_of(conn), value_of(operation), ctlo)

VERB(MQSUB, mq_sub, (VALUE(MQHCONN) conn, PMQVOID sd, PMQHOBJ object, PMQHOBJ subscription),
     value_of(conn), sd, object, subscription)
VERB(MQSUBRQ, mq_subrq, (VALUE(MQHCONN) conn, VALUE(MQHOBJ) subscription, VALUE(MQLONG) action, PMQVOID sro),
     value_of(conn), value_of(subscription), value_of(action), sro)

VERB(MQCRTMH, mq_crtmh, (VALUE(MQHCONN) conn, PMQVOID cmho, PMQHMSG message), value_of(conn), cmho, message)
VERB(MQDLTMH, mq_dltmh, (VALUE(MQHCONN) conn, PMQHMSG message, PMQVOID dmho), value_of(conn), message, dmho)
VERB(MQSETMP, mq_setmp,
     (VALUE(MQHCONN) conn, VALUE(MQHMSG) message, PMQVOID smpo, PMQVOID name, PMQVOID pd, VALUE(MQLONG) type,
      VALUE(MQLONG) length, PMQVOID data),
     value_of(conn), value_of(message), smpo, name, pd, value_of(type), value_of(length), data)
VERB(MQINQMP, mq_inqmp,
     (VALUE(MQHCONN) conn, VALUE(MQHMSG) message, PMQVOID impo, PMQVOID name, PMQVOID pd, PMQLONG type,
      VALUE(MQLONG) room, PMQVOID data, PMQLONG length),
     value_of(conn), value_of(message), impo, name, pd, type, value_of(room), data, length)
VERB(MQDLTMP, mq_dltmp, (VALUE(MQHCONN) conn, VALUE(MQHMSG) message, PMQVOID dmpo, PMQVOID name),
     value_of(conn), value_of(message), dmpo, name)
VERB(MQBUFMH, mq_bufmh,
     (VALUE(MQHCONN) conn, VALUE(MQHMSG) message, PMQVOID bmho, PMQVOID md, VALUE(MQLONG) room, PMQVOID data,
      PMQLONG length),
     value_of(conn), value_of(message), bmho, md, value_of(room), data, length)
VERB(MQMHBUF, mq_mhbuf,
     (VALUE(MQHCONN) conn, VALUE(MQHMSG) message, PMQVOID mhbo, PMQVOID name, PMQVOID md, VALUE(MQLONG) room,
      PMQVOID data, PMQLONG length),
     value_of(conn), value_of(message), mhbo, name, md, value_of(room), data, length)
