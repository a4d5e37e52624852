#include "engine/calls/put_rules.h"

#include <algorithm>
#include <cstddef>
#include <cstring>

#include <fmt/core.h>

#include "base/text.h"
#include "catalog/topic_tree.h"
#include "engine/common/options.h"
#include "message/transmission.h"

namespace tenace::core {
namespace {

constexpr int32_t kPutContext = MQPMO_NO_CONTEXT | MQPMO_DEFAULT_CONTEXT | MQPMO_PASS_IDENTITY_CONTEXT |
                                MQPMO_PASS_ALL_CONTEXT | MQPMO_SET_IDENTITY_CONTEXT | MQPMO_SET_ALL_CONTEXT;
constexpr int32_t kPutSyncpoint = MQPMO_SYNCPOINT | MQPMO_NO_SYNCPOINT;
constexpr int32_t kPutResponse = MQPMO_ASYNC_RESPONSE | MQPMO_SYNC_RESPONSE;
constexpr int32_t kPutKnown = kPutContext | kPutSyncpoint | kPutResponse | MQPMO_NEW_MSG_ID |
                              MQPMO_NEW_CORREL_ID | MQPMO_LOGICAL_ORDER | MQPMO_ALTERNATE_USER_AUTHORITY |
                              MQPMO_FAIL_IF_QUIESCING | MQPMO_RESOLVE_LOCAL_Q | MQPMO_RETAIN |
                              MQPMO_MD_FOR_OUTPUT_ONLY | MQPMO_SCOPE_QMGR | MQPMO_SUPPRESS_REPLYTO |
                              MQPMO_NOT_OWN_SUBS | MQPMO_WARN_IF_NO_SUBS_MATCHED;

constexpr int32_t kReportsNeedingReplyQueue =
    MQRO_EXCEPTION | MQRO_EXPIRATION | MQRO_COA | MQRO_COD | MQRO_PAN | MQRO_NAN;
constexpr int32_t kKnownReports = MQRO_EXCEPTION_WITH_FULL_DATA | MQRO_EXPIRATION_WITH_FULL_DATA |
                                  MQRO_COA_WITH_FULL_DATA | MQRO_COD_WITH_FULL_DATA | MQRO_PAN | MQRO_NAN |
                                  MQRO_ACTIVITY | MQRO_PASS_MSG_ID | MQRO_PASS_CORREL_ID | MQRO_DISCARD_MSG |
                                  MQRO_PASS_DISCARD_AND_EXPIRY;
constexpr int32_t kKnownMessageFlags =
    MQMF_SEGMENTATION_ALLOWED | MQMF_MSG_IN_GROUP | MQMF_LAST_MSG_IN_GROUP | MQMF_SEGMENT | MQMF_LAST_SEGMENT;

// The context fields lie side by side in an MQMD: three of identity, then five of origin.
constexpr size_t kIdentityStart = offsetof(MQMD, UserIdentifier);
constexpr size_t kOriginStart = offsetof(MQMD, PutApplType);
constexpr size_t kContextEnd = offsetof(MQMD, GroupId);

void copy_context(MQMD& to, const MQMD& from, size_t end) {
  std::memcpy(reinterpret_cast<char*>(&to) + kIdentityStart, bytes_of(from).data() + kIdentityStart,
              end - kIdentityStart);
}

void clear_identity(MQMD& md, std::string_view user) {
  set_field(md.UserIdentifier, user);
  std::memset(md.AccountingToken, 0, sizeof md.AccountingToken);
  set_field(md.ApplIdentityData, "");
}

Result<const MQMD*> context_to_pass(Connection& connection, HandleId id) {
  const Result<Handle*> source = connection.find(id);
  if (!source.ok() || ((*source)->options & MQOO_SAVE_ALL_CONTEXT) == 0) {
    return Error{MQRC_CONTEXT_HANDLE_ERROR,
                 "MQPMO.Context is not a handle opened with MQOO_SAVE_ALL_CONTEXT"};
  }
  const std::optional<MQMD>& saved = (*source)->reader->saved_context;
  if (!saved) {
    return Error{MQRC_CONTEXT_NOT_AVAILABLE, "no message has been got through the handle in MQPMO.Context"};
  }
  return &*saved;
}

template <size_t Width>
void blank_from_null(char (&field)[Width]) {
  if (auto* null = static_cast<char*>(std::memchr(field, 0, Width))) std::fill(null, field + Width, ' ');
}

template <size_t Width>
bool is_all_blanks(const char (&field)[Width]) {
  return field[0] == ' ' && std::memcmp(field, field + 1, Width - 1) == 0;
}

// Fills in a blank ReplyToQMgr.
void resolve_reply_queue(const Catalog& catalog, MQMD& md) {
  if (!is_all_blanks(md.ReplyToQMgr)) return;
  set_field(md.ReplyToQMgr, catalog.name());
  if (is_all_blanks(md.ReplyToQ)) return;
  const Object* reply_queue = catalog.find(ObjectType::kQueue, field_text(md.ReplyToQ));
  if (reply_queue == nullptr || !reply_queue->is_queue(MQQT_REMOTE)) return;
  set_field(md.ReplyToQ, reply_queue->text(MQCA_REMOTE_Q_NAME));
  const std::string& queue_manager = reply_queue->text(MQCA_REMOTE_Q_MGR_NAME);
  if (!queue_manager.empty()) set_field(md.ReplyToQMgr, queue_manager);
}

Status check_properties_length(const Catalog& catalog, const Draft& draft) {
  const int32_t limit = catalog.queue_manager().number(MQIA_MAX_PROPERTIES_LENGTH);
  if (limit == MQPROP_UNRESTRICTED_LENGTH) return {};
  const MessageParts parts(draft.body());
  size_t length = 0;
  for (const std::string& folder : parts.property_folders()) length += folder.size();
  if (length <= static_cast<size_t>(limit)) return {};
  return Error{MQRC_PROPERTIES_TOO_BIG,
               fmt::format("the properties take {} bytes, and the queue manager has MAXPROPL({}). Set fewer, "
                           "or raise the limit with ALTER QMGR",
                           length, limit)};
}

}  // namespace

Status check_put_options(int32_t open_options, int32_t options) {
  if ((options & ~kPutKnown) != 0 || has_several(options, kPutContext) ||
      has_several(options, kPutSyncpoint) || has_several(options, kPutResponse)) {
    return Error{MQRC_OPTIONS_ERROR,
                 "the put options hold an unknown one, or two for syncpoint, context or response"};
  }
  if ((open_options & MQOO_OUTPUT) == 0) {
    return Error{MQRC_NOT_OPEN_FOR_OUTPUT, "the queue was not opened with MQOO_OUTPUT"};
  }
  struct Need {
    int32_t put_option;
    int32_t any_open_option;
    Reason reason;
  };
  constexpr int32_t kSetsIdentity = MQOO_SET_ALL_CONTEXT | MQOO_SET_IDENTITY_CONTEXT;
  constexpr Need kNeeds[] = {
      {MQPMO_SET_ALL_CONTEXT, MQOO_SET_ALL_CONTEXT, MQRC_NOT_OPEN_FOR_SET_ALL},
      {MQPMO_SET_IDENTITY_CONTEXT, kSetsIdentity, MQRC_NOT_OPEN_FOR_SET_IDENT},
      {MQPMO_PASS_ALL_CONTEXT, MQOO_SET_ALL_CONTEXT | MQOO_PASS_ALL_CONTEXT, MQRC_NOT_OPEN_FOR_PASS_ALL},
      {MQPMO_PASS_IDENTITY_CONTEXT, kSetsIdentity | MQOO_PASS_ALL_CONTEXT | MQOO_PASS_IDENTITY_CONTEXT,
       MQRC_NOT_OPEN_FOR_PASS_IDENT},
  };
  for (const Need& need : kNeeds) {
    if ((options & need.put_option) != 0 && (open_options & need.any_open_option) == 0) {
      return Error{need.reason,
                   "the put's context option needs the matching MQOO_*_CONTEXT option at the open"};
    }
  }
  return {};
}

Outcome check_descriptor(const MQMD& md) {
  const int32_t unknown_reports = md.Report & ~kKnownReports;
  if ((unknown_reports & MQRO_REJECT_UNSUP_MASK) != 0) {
    return Error{MQRC_REPORT_OPTIONS_ERROR, "Report holds an option that is not an MQRO_* value"};
  }
  if (md.MsgType < MQMT_SYSTEM_FIRST || md.MsgType > MQMT_APPL_LAST) {
    return Error{MQRC_MSG_TYPE_ERROR, "MsgType is not from 1 to 999999999"};
  }
  if (md.Expiry <= 0 && md.Expiry != MQEI_UNLIMITED) {
    return Error{MQRC_EXPIRY_ERROR, "Expiry is neither a positive number of tenths of a second nor -1"};
  }
  if (md.Feedback < MQFB_NONE || md.Feedback > MQFB_APPL_LAST) {
    return Error{MQRC_FEEDBACK_ERROR, "Feedback is not from 0 to 999999999"};
  }
  if (md.Priority < MQPRI_PRIORITY_AS_Q_DEF) {
    return Error{MQRC_PRIORITY_ERROR, "Priority is negative, and not MQPRI_PRIORITY_AS_Q_DEF"};
  }
  if ((md.MsgFlags & ~kKnownMessageFlags & MQMF_REJECT_UNSUP_MASK) != 0) {
    return Error{MQRC_MSG_FLAGS_ERROR, "MsgFlags holds a flag that is not an MQMF_* value"};
  }
  const bool expects_answer = md.MsgType == MQMT_REQUEST || (md.Report & kReportsNeedingReplyQueue) != 0;
  if (expects_answer && field_text(md.ReplyToQ).empty()) {
    return Error{MQRC_MISSING_REPLY_TO_Q, "a request, or a message that asks for a report, needs a ReplyToQ"};
  }
  if (md.Priority > kMaxPriority) return Outcome::warning(MQRC_PRIORITY_EXCEEDS_MAXIMUM);
  return unknown_reports != 0 ? Outcome::warning(MQRC_UNKNOWN_REPORT_OPTION) : Outcome();
}

Status check_publication(const PutRequest& request) {
  if (request.publication_level < 0 || request.publication_level > 9)
    return Error{MQRC_PMO_ERROR, "MQPMO.PubLevel is not from 0 to 9"};
  if ((request.options & MQPMO_RETAIN) != 0 &&
      (request.md.MsgFlags & (MQMF_SEGMENT | MQMF_LAST_SEGMENT)) != 0) {
    return Error{MQRC_MSG_FLAGS_ERROR,
                 "a topic retains one message, so a segment would replace the others. Publish it whole"};
  }
  if ((request.options & MQPMO_SUPPRESS_REPLYTO) != 0 &&
      (request.md.Report & kReportsNeedingReplyQueue) != 0) {
    return Error{MQRC_MISSING_REPLY_TO_Q,
                 "a report needs the ReplyToQ that MQPMO_SUPPRESS_REPLYTO takes away. Leave one of them out"};
  }
  return {};
}

Status check_body(const Catalog& catalog, const Route& route, bool passed_on, Draft& draft) {
  const MQMD& md = draft.md;
  if (!starts_with_header(md)) return {};
  const std::string_view format = bytes_of(md.Format);
  if (format == MQFMT_XMIT_Q_HEADER && !route.remote && route.topic_string.empty() &&
      route.last().number(MQIA_USAGE) == MQUS_TRANSMISSION) {
    TENACE_TRY(decode_transmission(draft.data));
  }
  // A dead letter must find a place whatever is wrong with it.
  if (format != MQFMT_DEAD_LETTER_HEADER) TENACE_TRY(check_properties_length(catalog, draft));
  // Segments and reports can end in the middle of a header.
  if (passed_on || md.MsgType == MQMT_REPORT || (md.MsgFlags & (MQMF_SEGMENT | MQMF_LAST_SEGMENT)) != 0)
    return {};
  TENACE_ASSIGN(std::optional<std::string> resolved, check_headers(draft.body()));
  if (!resolved) return {};
  draft.data = draft.data.slice(resolved->size());
  draft.headers = std::move(*resolved);
  return {};
}

Status set_context(const Origin& origin, Connection& connection, const Handle& handle,
                   const PutRequest& request, MQMD& md) {
  const int32_t choice = request.options & kPutContext;
  if (choice == MQPMO_SET_ALL_CONTEXT) return {};
  if (choice == MQPMO_NO_CONTEXT) {
    clear_identity(md, "");
    origin.stamp(md, MQAT_NO_CONTEXT, "");
    set_field(md.PutDate, "");
    set_field(md.PutTime, "");
    return {};
  }
  origin.stamp(md, connection.request.application_type, connection.request.application);
  if (choice == MQPMO_PASS_ALL_CONTEXT || choice == MQPMO_PASS_IDENTITY_CONTEXT) {
    TENACE_ASSIGN(const MQMD* const saved, context_to_pass(connection, request.context));
    copy_context(md, *saved, choice == MQPMO_PASS_ALL_CONTEXT ? kContextEnd : kOriginStart);
  } else if (choice != MQPMO_SET_IDENTITY_CONTEXT) {
    clear_identity(md, connection.principal_for(handle).user);
  }
  return {};
}

void resolve_defaults(const Catalog& catalog, const Route& route, bool passed_on, MQMD& md) {
  md.BackoutCount = 0;
  if (md.Priority == MQPRI_PRIORITY_AS_Q_DEF) {
    const bool is_topic = route.first().type() == ObjectType::kTopic;
    md.Priority =
        (is_topic ? topic_that_sets(route, MQIA_DEF_PRIORITY) : route.first()).number(MQIA_DEF_PRIORITY);
  }
  // A client's library replaces MQCCSI_APPL, since only it knows the program's character set.
  if (md.CodedCharSetId == MQCCSI_Q_MGR || md.CodedCharSetId == MQCCSI_INHERIT ||
      md.CodedCharSetId == MQCCSI_APPL)
    md.CodedCharSetId = catalog.queue_manager().number(MQIA_CODED_CHAR_SET_ID);
  blank_from_null(md.Format);
  blank_from_null(md.ReplyToQ);
  blank_from_null(md.ReplyToQMgr);
  if (!passed_on) resolve_reply_queue(catalog, md);
}

}  // namespace tenace::core
