#pragma once

#include <string_view>
#include <vector>

#include "catalog/resolve.h"

namespace tenace {

// The step of name resolution that looks into the clusters. Each call returns whether it has set the route's
// ClusterWay, and adds to its questions. It fails with 2189 if it cannot tell without the repositories, and
// with 2041 if the instance of a bound handle is gone.
class ClusterChoice {
 public:
  ClusterChoice(const Catalog& catalog, const Resolving& resolving, Route& route)
      : catalog_(catalog), resolving_(resolving), route_(route) {}

  // `local` is this queue manager's definition of that name, if any. `named_here`: the program named this
  // queue manager too.
  Result<bool> of_queue(std::string_view name, const Object* local, bool named_here, bool behind_alias);
  // For a name that is no local queue's: a member, or a queue-manager alias that members share.
  Result<bool> of_member(std::string_view queue, std::string_view member);

 private:
  bool is_bound_here() const { return resolving_.bound_to && resolving_.bound_to->empty(); }
  Inquiry consult(std::string_view name);
  Result<bool> choose(std::string_view name, std::vector<Candidate> candidates, Freedom freedom,
                      bool local_first);
  Result<bool> without_candidates(std::string_view name, Inquiry inquiry, Freedom freedom);
  void add_members_instance(std::string_view queue, ClusterWay& way);

  const Catalog& catalog_;
  const Resolving& resolving_;
  Route& route_;
};

}  // namespace tenace
