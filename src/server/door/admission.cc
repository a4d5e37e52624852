#include "server/door/admission.h"

#include <fmt/core.h>

#include "auth/authority.h"
#include "auth/entry.h"
#include "channel/channel_events.h"
#include "engine/engine.h"
#include "server/access/accounts.h"
#include "server/access/passwords.h"
#include "server/access/tokens.h"
#include "server/trouble_log.h"

namespace tenace {
namespace {

ChannelCaller caller_at(const Peer& peer, const std::string& channel) {
  const TlsInfo certificate = peer.tls.value_or(TlsInfo());
  return {channel, peer.remote.host, certificate.subject, certificate.issuer};
}

std::string describe_origin(const Peer& peer, const std::string& channel) {
  if (peer.local) return fmt::format("A local connection (user id {})", peer.user_id);
  return fmt::format("A connection from {}{}", peer.remote.host,
                     channel.empty() ? "" : " on channel " + channel);
}

// Logs the warnings, and raises the events of rules that block. `qualifier` says which kind of rule was
// asked.
void report_verdict(Engine& engine, TroubleLog& trouble, const Peer& peer, mca::ChannelEnd end,
                    int32_t qualifier, const EntryVerdict& verdict) {
  end.address = peer.remote.host;
  for (const EntryNotice& warning : verdict.warnings) {
    trouble.error(warning.id, fmt::format("{}: {}.", describe_origin(peer, end.channel), warning.text));
    mca::report_blocked(engine, end, qualifier, true);
  }
  if (verdict.is_blocked()) mca::report_blocked(engine, end, qualifier, false);
}

// As in IBM MQ, the rules are for calls that come in: a partner that this end called is the one it chose.
EntryVerdict judge_channel_end(const Catalog& catalog, const Object& channel, const Peer& peer,
                               const std::string& queue_manager, bool inbound) {
  if (!inbound) return {.user = channel.text(MQCACH_MCA_USER_ID)};
  ChannelCaller caller = caller_at(peer, channel.name());
  caller.queue_manager = queue_manager;
  return judge_partner(catalog, caller);
}

bool runs_as_account(const Object& channel, const EntryVerdict& verdict, bool inbound) {
  const bool only_sends = !inbound && channel.find(MQCACH_XMIT_Q_NAME) != nullptr;
  return !verdict.refusal && !verdict.user.empty() && !only_sends;
}

}  // namespace

// One connection's way in: the password or token, the choice of user, that user's groups, the last checks.
class Admission::Attempt : public std::enable_shared_from_this<Attempt> {
 public:
  Attempt(Admission& admission, Applicant applicant, std::function<void(Result<Principal>)> done)
      : admission_(admission), applicant_(std::move(applicant)), done_(std::move(done)) {}

  void begin() {
    if (!applicant_.peer.local) return check_password();
    admission_.accounts_.find(
        applicant_.peer.user_id, applicant_.peer.group_id, [self = shared_from_this()](Principal account) {
          const bool exempt =
              self->applicant_.for_control && !self->offered() && is_administrator(self->catalog(), account);
          if (exempt) return self->done_(std::move(account));
          self->account_ = std::move(account);
          self->check_password();
        });
  }

 private:
  const Catalog& catalog() const { return admission_.engine_.catalog(); }
  std::string origin() const { return describe_origin(applicant_.peer, applicant_.channel); }

  // Clients that predate the MQCSP send their password with the user that they assert.
  std::optional<ConnectionAuth> offered() const {
    const auto& [user, password] = applicant_.asserted;
    const std::optional<ConnectionAuth>& credentials = applicant_.credentials;
    if (credentials && credentials->is_token()) return credentials;
    // Programs written for IBM's developer image name the user app, with no password.
    if (credentials && credentials->secret.empty() && applicant_.channel == kDeveloperAppChannel)
      return std::nullopt;
    if (credentials && !credentials->user.empty()) return credentials;
    return password.empty() ? std::nullopt : std::optional(ConnectionAuth{.user = user, .secret = password});
  }

  bool password_was_exposed() const {
    const Peer& peer = applicant_.peer;
    const bool is_clear = !applicant_.asserted.password.empty() ||
                          (applicant_.credentials && !applicant_.credentials->secret.empty() &&
                           !applicant_.credentials_were_sealed);
    return is_clear && !peer.local && !peer.loopback && !peer.tls;
  }

  void check_password() {
    if (password_was_exposed()) {
      if (const auto notice = refuse_clear_password(catalog(), applicant_.channel)) return refuse(*notice);
    }
    const Result<PasswordPolicy> policy = password_policy(catalog(), applicant_.peer.local);
    if (!policy.ok()) return refuse({"AMQ5530", policy.error().text});
    policy_ = *policy;
    const std::optional<ConnectionAuth> credentials = offered();
    if (!credentials || policy_.demand == MQCHK_NONE) return choose_user();
    if (credentials->is_token()) return check_token(credentials->secret);
    admission_.passwords_.check(credentials->user, credentials->secret, applicant_.peer.remote.host, origin(),
                                [self = shared_from_this()](Result<Principal> verified) {
                                  if (!verified.ok())
                                    return self->fail(verified.error(), MQRQ_CSP_NOT_AUTHORIZED);
                                  self->verified_ = std::move(*verified);
                                  self->choose_user();
                                });
  }

  // The user has no groups: an issuer's "root" or "admin" is not this machine's.
  void check_token(const std::string& token) {
    if (applicant_.peer.local)
      return fail({MQRC_FUNCTION_NOT_SUPPORTED, "a token needs a client connection"});
    admission_.tokens_.check(token, applicant_.peer.remote.host,
                             [self = shared_from_this()](Result<std::string> user) {
                               if (!user.ok())
                                 return self->refuse({"TEN7006", user.error().text}, user.reason());
                               self->verified_ = Principal{*user};
                               self->choose_user();
                             });
  }

  void choose_user() {
    if (applicant_.peer.local)
      return finish(verified_ && policy_.adopt ? *verified_ : account_, policy_.demand);
    ChannelCaller caller = caller_at(applicant_.peer, applicant_.channel);
    caller.user = applicant_.asserted.user;
    const EntryVerdict verdict = choose_client_user(
        catalog(), caller, policy_, verified_ ? std::optional(verified_->user) : std::nullopt);
    if (!passes(verdict, MQRQ_CHANNEL_BLOCKED_NOACCESS)) return;
    if (verified_ && verified_->user == verdict.user) return finish(*verified_, verdict.demand);
    admission_.accounts_.find(
        verdict.user, [self = shared_from_this(), demand = verdict.demand](const Principal& principal) {
          self->finish(principal, demand);
        });
  }

  void finish(const Principal& principal, int32_t demand) {
    if (passes(judge_principal(catalog(), applicant_.channel, principal, demand, verified_.has_value()),
               MQRQ_CHANNEL_BLOCKED_USERID))
      done_(principal);
  }

  bool passes(const EntryVerdict& verdict, int32_t qualifier) {
    report_verdict(admission_.engine_, admission_.trouble_, applicant_.peer,
                   {.channel = applicant_.channel, .user = applicant_.asserted.user}, qualifier, verdict);
    if (verdict.refusal) refuse(*verdict.refusal);
    return !verdict.refusal;
  }

  void refuse(EntryNotice notice, Reason reason = MQRC_NOT_AUTHORIZED) {
    if (applicant_.channel == kDeveloperAppChannel && (notice.id == "AMQ5540" || notice.id == "AMQ9793")) {
      notice.text += fmt::format(
          ". For 'tenace dev' and the container, MQ_APP_PASSWORD sets the password of app. Without that, "
          "{}=true "
          "admits every client as app, as IBM's image does",
          kOpenDeveloperVariable);
    }
    admission_.trouble_.error(notice.id,
                              fmt::format("{} was refused with {}: {}", origin(), reason, notice.text));
    fail({reason, applicant_.peer.local
                      ? "the connection was refused: " + notice.text
                      : "the connection was refused; the queue manager's error log says why"});
  }

  void fail(const Error& error, int32_t qualifier = MQRQ_CONN_NOT_AUTHORIZED) {
    if (error.reason == MQRC_NOT_AUTHORIZED) {
      const ConnectRequest caller{
          .principal = {applicant_.peer.local ? account_.user : applicant_.asserted.user},
          .application = applicant_.application,
          .channel = applicant_.channel,
          .address = applicant_.peer.remote.host};
      admission_.engine_.note_refusal(caller, qualifier,
                                      applicant_.credentials ? applicant_.credentials->user : "");
    }
    admission_.engine_.count_failure(error.reason);
    done_(error);
  }

  Admission& admission_;
  const Applicant applicant_;
  const std::function<void(Result<Principal>)> done_;
  PasswordPolicy policy_;
  Principal account_;  // Of a local connection.
  std::optional<Principal> verified_;
};

bool Admission::takes_tokens() const { return tokens_.has_issuers(); }

Status Admission::admit_address(const Peer& peer) {
  const EntryVerdict verdict = judge_address(engine_.catalog(), peer.remote.host);
  report_verdict(engine_, trouble_, peer, {}, MQRQ_CHANNEL_BLOCKED_ADDRESS, verdict);
  return verdict.refusal ? Error{MQRC_NOT_AUTHORIZED, verdict.refusal->text} : Status();
}

void Admission::admit(const Applicant& applicant, std::function<void(Result<Principal>)> done) {
  std::make_shared<Attempt>(*this, applicant, std::move(done))->begin();
}

void Admission::prepare_partner(const Object& channel, const Peer& peer, const std::string& queue_manager,
                                bool inbound, std::function<void()> done) {
  const EntryVerdict verdict = judge_channel_end(engine_.catalog(), channel, peer, queue_manager, inbound);
  if (!runs_as_account(channel, verdict, inbound)) return done();
  accounts_.refresh(verdict.user, std::move(done));
}

Result<Principal> Admission::admit_partner(const Object& channel, const Peer& peer,
                                           const std::string& queue_manager, bool inbound) {
  const Catalog& catalog = engine_.catalog();
  const EntryVerdict verdict = judge_channel_end(catalog, channel, peer, queue_manager, inbound);
  report_verdict(engine_, trouble_, peer, {.channel = channel.name(), .partner = queue_manager},
                 MQRQ_CHANNEL_BLOCKED_NOACCESS, verdict);
  if (verdict.refusal) return Error{MQRC_NOT_AUTHORIZED, verdict.refusal->text};
  if (!runs_as_account(channel, verdict, inbound))
    return Principal{.user = verdict.user, .owner = trusts_every_peer(catalog), .channel_agent = true};
  if (std::optional<Principal> principal = accounts_.recall(verdict.user)) return std::move(*principal);
  return Error{MQRC_RESOURCE_PROBLEM,
               "the channel's user changed while it was starting. The next try will do"};
}

}  // namespace tenace
