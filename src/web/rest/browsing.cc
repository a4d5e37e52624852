#include "web/rest/browsing.h"

namespace tenace::web {
namespace {

struct ListingRun {
  Listing listing;
  Json items = Json::array();
};

void browse_next(const CallPtr& call, const std::shared_ptr<ListingRun>& run) {
  const Listing& listing = run->listing;
  if (run->items.items().size() == listing.limit) return listing.then(std::move(run->items));
  call->engine().get(call->connection(), listing.handle, listing.get, [call, run](const GetReply& got) {
    const Reason reason = got.outcome.reason;
    if (reason == MQRC_NO_MSG_AVAILABLE ||
        (reason == MQRC_GET_INHIBITED && run->listing.quiet_if_inhibited)) {
      return run->listing.then(std::move(run->items));
    }
    if (call->failed(got.outcome)) return;
    run->items.push(run->listing.describe(got));
    browse_next(call, run);
  });
}

}  // namespace

void browse_all(const CallPtr& call, Listing listing) {
  listing.get.options = MQGMO_BROWSE_NEXT | MQGMO_FAIL_IF_QUIESCING;
  browse_next(call, std::make_shared<ListingRun>(ListingRun{std::move(listing)}));
}

}  // namespace tenace::web
