#include "audit/migration.h"

#include <algorithm>

#include <fmt/core.h>

#include "admin/mqsc/mqsc_parser.h"
#include "admin/mqsc/mqsc_values.h"
#include "admin/offline.h"
#include "audit/estate.h"
#include "auth/address_pattern.h"
#include "base/text.h"
#include "net/cipher_spec.h"

namespace tenace::audit {
namespace {

struct KnownCure {
  std::string_view attributes;  // With a blank on both sides of each.
  Fit fit;
  std::string_view cure;
};
constexpr KnownCure kKnownCures[] = {
    {" CLCHNAME DEFCLXQ ", Fit::kDiffers,
     "Watch SYSTEM.CLUSTER.TRANSMIT.QUEUE, where all cluster messages wait"},
    {" PARENT ", Fit::kStays, "Subscribe at each queue manager, with a remote queue as the DEST"},
    {" SCYEXIT ", Fit::kStays, "Replace the exit with TLS, CHLAUTH rules and passwords, and blank it"},
    {" MSGEXIT SENDEXIT RCVEXIT MREXIT CHADEXIT CLWLEXIT ", Fit::kStays,
     "Move the exit's work into an application, and blank it"},
    {" SSLCRLNL ", Fit::kStays,
     "Put the revocation lists beside the key repository as .crl files, and blank it"},
    {" PUTAUT ", Fit::kStays, "Give the channel an MCAUSER with the rights that it needs, and PUTAUT(DEF)"},
    {" MONQ MONCHL MONACLS STATQ STATCHL STATMQI STATACLS ACCTQ ACCTMQI ACTVTRC ", Fit::kDiffers,
     "Point the monitor at Tenace's Prometheus metrics"},
};

Obstacle attribute_obstacle(const Attribute& attribute, const Value& value) {
  const bool restricts = attribute.effect == Effect::kRestricts;
  const std::string shown =
      attribute.secret ? std::string(attribute.name) : admin::script_form({&attribute, value});
  Obstacle obstacle{restricts ? Fit::kStays : Fit::kDiffers,
                    shown + (restricts ? " cannot be enforced, so what it guards is refused"
                                       : " is kept, but has no effect"),
                    restricts ? "Put it back to its default, if you can do without that protection"
                              : "None, unless something relies on it"};
  for (const KnownCure& known : kKnownCures) {
    if (known.attributes.find(fmt::format(" {} ", attribute.name)) == std::string_view::npos) continue;
    obstacle.fit = known.fit;
    obstacle.cure = known.cure;
  }
  return obstacle;
}

Obstacle kind_obstacle(const Kind& kind) {
  const std::string cause(kind.no_effect);
  if (kind.bit == kinds::kClntconn) return {Fit::kDiffers, cause, "Run this DEFINE with runmqsc -n"};
  if (kind.bit == kinds::kIdpwldap)
    return {Fit::kStays, cause, "Use AUTHTYPE(IDPWOS) with tenace user add, or certificates"};
  if (kind.type == ObjectType::kAuthInfo)
    return {Fit::kStays, cause, "Put the revocation lists beside the key repository as .crl files"};
  return {Fit::kStays, cause, "Keep the programs that use it on IBM MQ, and join the two with tenace bridge"};
}

// The queue manager at the other end of a message channel, if the files have it.
const Site* partner_of(const Estate& estate, const Site& site, const Object& channel) {
  for (const Site& other : estate.sites()) {
    const Object* end = other.catalog.find(ObjectType::kChannel, channel.name());
    if (&other != &site && end != nullptr &&
        (end->find(MQCACH_XMIT_Q_NAME) == nullptr) != (channel.find(MQCACH_XMIT_Q_NAME) == nullptr))
      return &other;
  }
  return nullptr;
}

Obstacle message_channel_obstacle(const Estate& estate, const Site& site, const Object& channel) {
  const Site* partner = partner_of(estate, site, channel);
  const std::string other = partner != nullptr ? partner->name() : "PARTNER";
  const Object* far_end =
      partner != nullptr ? partner->catalog.find(ObjectType::kChannel, channel.name()) : nullptr;
  const bool sends = channel.find(MQCACH_XMIT_Q_NAME) != nullptr;
  const std::string queue = sends     ? channel.text(MQCACH_XMIT_Q_NAME)
                            : far_end ? far_end->text(MQCACH_XMIT_Q_NAME)
                                      : "XMITQ";
  return {Fit::kDiffers, "It runs only between two Tenace queue managers",
          fmt::format("Until {} has moved too, carry its messages with: tenace bridge {} {} --{} {}",
                      partner != nullptr ? other : "its partner", site.name(), other,
                      sends ? "send" : "receive", queue)};
}

// What acts in Tenace, but needs something that no dump holds.
void add_needs(const Estate& estate, const Site& site, const Object& object, std::vector<Obstacle>& found) {
  const auto differs = [&](std::string cause, std::string cure) {
    found.push_back({Fit::kDiffers, cause, cure});
  };
  const Kinds kind = object.kind().bit;
  if (kind == kinds::kQmgr) {
    const auto uses_tls = [](const auto& channel) {
      return !channel.second.text(MQCACH_SSL_CIPHER_SPEC).empty();
    };
    if (std::ranges::any_of(site.catalog.all(ObjectType::kChannel), uses_tls))
      differs("Its channels use TLS, and Tenace reads no .kdb file",
              "Convert the key repository to PKCS #12 with runmqakm -keydb -convert, and set SSLKEYR and "
              "KEYRPWD");
    if (!object.text(MQCA_CONN_AUTH).empty())
      differs("Passwords are checked against Tenace's own users, not the operating system's",
              "For each user: tenace user add " + site.name() + " USER --password-stdin --group GROUP");
  }
  if (kind == kinds::kPolicy) {
    found.push_back(
        {Fit::kStays, "Tenace does not sign or encrypt messages, so it refuses to open this queue",
         "Keep the queue on IBM MQ, or protect its messages in the applications and drop the policy"});
  }
  if (is_system(object)) return;
  if ((kind & (kinds::kSdr | kinds::kSvr | kinds::kRcvr | kinds::kRqstr)) != 0)
    found.push_back(message_channel_obstacle(estate, site, object));
  if ((kind & (kinds::kClussdr | kinds::kClusrcvr)) != 0)
    differs(
        "A cluster is of Tenace queue managers only, and admits one by a certificate or a CHLAUTH rule",
        "Move the cluster's members together, or make a second cluster and join the two with tenace bridge");
  if ((kind & (kinds::kRcvr | kinds::kRqstr)) != 0 && !object.text(MQCACH_MCA_USER_ID).empty())
    differs("A bridge in its place would not be held to its MCAUSER",
            "Limit at the partner who can send to which queue here");
  if ((kind & (kinds::kSdr | kinds::kSvr)) != 0 &&
      object.number(MQIACH_DATA_CONVERSION) == MQCDC_SENDER_CONVERSION)
    differs("A bridge in its place would not convert the data", "Have the consumers get with MQGMO_CONVERT");
  if (const std::string& cipher = object.text(MQCACH_SSL_CIPHER_SPEC);
      !cipher.empty() && !cipher_lists(cipher).ok())
    found.push_back(
        {Fit::kStays,
         "Tenace does not have the cipher " + cipher + ", so the channel refuses every connection",
         "Use ANY_TLS12_OR_HIGHER at both ends"});
  if (kind == kinds::kSvrconn && object.text(MQCACH_SSL_CIPHER_SPEC).empty() &&
      !site.catalog.queue_manager().text(MQCA_CONN_AUTH).empty()) {
    differs("Without TLS, a password from IBM's Java client on another machine is refused",
            "Give it an SSLCIPH, or on a network that you trust: " + alter(object) + " CLEARPWD(YES)");
  }
  if (kind == kinds::kService)
    differs("Its program runs only if services are allowed", "strmqm --allow-services " + site.name());
  const Selector transport = MQIACH_XMIT_PROTOCOL_TYPE;
  if (object.find(transport) != nullptr && object.number(transport) != MQXPT_TCP)
    found.push_back({Fit::kStays, "Tenace speaks only TCP", "Use TRPTYPE(TCP) at both ends"});
}

std::vector<Obstacle> obstacles_of(const Estate& estate, const Site& site, const Object& object,
                                   const Object* usual) {
  std::vector<Obstacle> found;
  if (!object.kind().no_effect.empty()) {
    if (!is_system(object)) found.push_back(kind_obstacle(object.kind()));
    return found;
  }
  for (const auto& [selector, value] : object.changed_values()) {
    const Attribute* attribute = find_attribute(object.kind(), selector);
    if (attribute == nullptr || attribute->role != Role::kSettable || attribute->effect == Effect::kActedOn)
      continue;
    const Value* before = usual != nullptr ? usual->find(selector) : nullptr;
    if (before == nullptr || *before != value) found.push_back(attribute_obstacle(*attribute, value));
  }
  add_needs(estate, site, object, found);
  return found;
}

// One queue manager's objects, as its files name them.
class Assessor {
 public:
  Assessor(const Estate& estate, const Site& site) : estate_(estate), site_(site) {
    for (Object& object : default_objects(site.name())) usual_.put(std::move(object));
    replayed_ = usual_;
  }

  // The site has only the definitions that loaded, and not the places of all.
  void read(const MqscFile& file) {
    admin::for_each_statement(file.bytes,
                              [&](const admin::Statement& statement) { read_strictly(file, statement); });
    const OfflineSummary summary = apply_script(replayed_, file.bytes, [&](const OfflineChange& change) {
      if (change.after != nullptr) entry(label(*change.after), {file.path, static_cast<size_t>(change.line)});
    });
    for (const OfflineProblem& problem : summary.problems) {
      if (problem.deletes || problem.reason == MQRCCF_PARM_SYNTAX_ERROR) continue;
      entry(label_of(problem.kind != nullptr ? problem.kind->noun : "OBJECT", problem.object),
            {file.path, static_cast<size_t>(problem.line)})
          .obstacles.push_back({Fit::kStays,
                                fmt::format("Line {} is refused: {}", problem.line, problem.text),
                                "Correct the command, or leave it out"});
    }
  }

  std::vector<MigratedObject> finish() && {
    for (size_t type = 1; type < kObjectTypeLimit; ++type) {
      for (const auto& [name, object] : site_.catalog.all(static_cast<ObjectType>(type))) {
        if (site_.borrowed.contains(&object)) continue;
        const auto found = index_.find(label(object));
        if (found == index_.end()) continue;
        std::ranges::move(obstacles_of(estate_, site_, object, usual_.find(object.type(), name)),
                          std::back_inserter(objects_[found->second].obstacles));
      }
    }
    std::erase_if(objects_, [](const MigratedObject& object) {
      return object.obstacles.empty() && object.label.find("(SYSTEM.") != std::string::npos;
    });
    std::ranges::stable_sort(objects_, {}, [&](const MigratedObject& object) {
      return std::pair(std::ranges::find(site_.places.files(), object.place.file), object.place.line);
    });
    return std::move(objects_);
  }

 private:
  std::string label_of(std::string_view noun, const std::string& name) const {
    return audit::label(noun, noun == "QMGR" ? site_.name() : name);
  }

  MigratedObject& entry(const std::string& label, Place place) {
    const auto [at, is_new] = index_.try_emplace(label, objects_.size());
    if (is_new) objects_.push_back({site_.name(), label, std::move(place)});
    return objects_[at->second];
  }

  // As runmqsc would.
  void read_strictly(const MqscFile& file, const admin::Statement& statement) {
    const admin::Parsed parsed = admin::parse_mqsc(statement);
    const admin::CommandSpec* spec = parsed.command.spec;
    const bool is_built = spec != nullptr && spec->unbuilt.empty();
    const bool is_sound = !parsed.error && is_built;
    if (is_sound && parsed.command.left_out.empty() && spec->noun != "CHLAUTH" && spec->noun != "AUTHREC")
      return;
    std::string name = parsed.command.name;
    if (spec != nullptr && spec->noun == "AUTHREC") name = parsed.command.text(MQCACF_AUTH_PROFILE_NAME);
    const int line = parsed.error ? statement.line_at(parsed.error->begin) : statement.first_line();
    MigratedObject& object =
        entry(is_built ? label_of(spec->noun, name) : fmt::format("COMMAND({}:{})", file.path, line),
              {file.path, static_cast<size_t>(statement.first_line())});
    for (const std::string& word : parsed.command.left_out)
      object.obstacles.push_back({Fit::kDiffers, word + " is for z/OS, and is left out",
                                  "None, unless the object is shared in a group"});
    if (is_sound && spec->noun == "CHLAUTH") {
      const std::string address = parsed.command.text(MQCACH_CONNECTION_NAME);
      if (const auto pattern = AddressPattern::parse(address); pattern.ok() && pattern->needs_lookup()) {
        object.obstacles.push_back({Fit::kDiffers,
                                    "Tenace does not look up " + address +
                                        ", so a rule that admits it admits nobody, and one "
                                        "that blocks it blocks all",
                                    "Give the rule addresses"});
      }
    }
    if (is_sound) return;
    object.obstacles.push_back({Fit::kStays,
                                fmt::format("Line {} is refused: {}", line,
                                            parsed.error ? parsed.error->text : std::string(spec->unbuilt)),
                                "Correct the command, or leave out what belongs to another platform"});
  }

  const Estate& estate_;
  const Site& site_;
  Catalog usual_, replayed_;
  std::vector<MigratedObject> objects_;
  std::unordered_map<std::string, size_t> index_;  // By label.
};

}  // namespace

std::string_view fit_name(Fit fit) {
  return fit == Fit::kWorks ? "works" : fit == Fit::kDiffers ? "differs" : "stays";
}

Fit MigratedObject::fit() const {
  return obstacles.empty() ? Fit::kWorks : std::ranges::max(obstacles, {}, &Obstacle::fit).fit;
}

Result<std::vector<MigratedObject>> assess_migration(const std::vector<MqscFile>& files) {
  TENACE_ASSIGN(std::vector<Site> sites, load_sites(files));
  const Estate estate(std::move(sites));
  std::vector<MigratedObject> all;
  for (const Site& site : estate.sites()) {
    Assessor assessor(estate, site);
    for (const MqscFile& file : files) {
      if (queue_manager_of(file) == site.name()) assessor.read(file);
    }
    std::ranges::move(std::move(assessor).finish(), std::back_inserter(all));
  }
  return all;
}

}  // namespace tenace::audit
