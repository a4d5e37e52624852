// Draws each route as a row of boxes, from the definition that an application opens to the last.
#include <algorithm>

#include <fmt/core.h>

#include "audit/audit.h"
#include "audit/explanation.h"
#include "audit/layout.h"
#include "audit/report_formats.h"
#include "base/reason.h"
#include "base/text.h"

namespace tenace::audit {
namespace {

constexpr int kMargin = 24;
constexpr int kBoxHeight = 58;
constexpr int kRowHeight = 72;
constexpr int kVerdictWidth = 150;
constexpr int kArrowWidth = 28;
constexpr int kLeastWidth = 900;
// Of one character, generously, in the two sizes of the monospaced font.
constexpr double kNameAdvance = 8.0;
constexpr double kSmallAdvance = 6.7;

constexpr std::string_view kStyle = R"(<style>
text{font:11px 'DejaVu Sans Mono',Menlo,Consolas,monospace;fill:#57606a}
.title{font:bold 20px sans-serif;fill:#1f2328}.site{font:bold 15px sans-serif;fill:#1f2328}
.prose{font:13px sans-serif}.name{font-size:13px;font-weight:bold;fill:#1f2328}
.verdict{font:bold 13px sans-serif}.remark{font:11px sans-serif}
.box{fill:#f6f8fa;stroke:#afb8c1}.arrow{stroke:#6e7781;fill:none}.head{fill:#6e7781}.rule{stroke:#d0d7de}
.yes .box{fill:#dafbe1;stroke:#1a7f37;stroke-width:2.5}.yes .value,.yes .verdict{fill:#116329;font-weight:bold}
.no .box{fill:#fff8c5;stroke:#9a6700;stroke-width:2.5}.no .value,.no .verdict{fill:#7d4e00;font-weight:bold}
.bad .box{fill:#ffebe9;stroke:#cf222e;stroke-width:2.5}.bad .value,.bad .verdict{fill:#a40e26;font-weight:bold}
.open .box{fill:#fff;stroke-dasharray:5 3}.stop .box{fill:#fff;stroke:#cf222e;stroke-dasharray:5 3}
.stop .name{fill:#a40e26}
</style>
)";

std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char character : printable(text)) {
    if (character == '&' || character == '<' || character == '>') {
      escaped += fmt::format("&#{};", static_cast<int>(character));
    } else {
      escaped += character;
    }
  }
  return escaped;
}

int pixels(std::string_view text, double advance) {
  return static_cast<int>(static_cast<double>(text_width(printable(text))) * advance);
}

struct Verdict {
  int urgency;  // The lowest is drawn first.
  std::string_view style, text, remark;
};

Verdict verdict_of(const Journey& journey) {
  if (journey.ending == Ending::kBroken) return {0, "bad", "Broken", "names do not resolve"};
  if (!journey.deciding) return {3, "open", "Not checked", ""};
  if (!fate_of(journey, MQPER_PERSISTENCE_AS_Q_DEF).refused.ok())
    return {2, "bad", "Refused", "the put fails"};
  if (journey.persistent()) return {journey.ending == Ending::kNoChannel ? 2 : 5, "yes", "Persistent", ""};
  const bool misleads =
      journey.visits.front().role != Decider::kTopic &&
      std::ranges::any_of(journey.visits, [](const Visit& visit) { return says_yes(*visit.object); });
  return misleads ? Verdict{1, "bad", "Not persistent", "a later YES is ignored"}
                  : Verdict{4, "no", "Not persistent", ""};
}

Verdict verdict_of_copy(const Journey& original, const Journey& copy) {
  if (copy.ending == Ending::kBroken) return {0, "bad", "Broken", "the copy does not arrive"};
  if (!original.deciding) return {0, "open", "Not checked", ""};
  return original.persistent() ? Verdict{0, "yes", "Persistent", "as its original"}
                               : Verdict{0, "no", "Not persistent", "as its original"};
}

struct DrawnRoute {
  const Site* site;
  Journey journey;
  Verdict verdict;

  bool is_one_box() const {
    return journey.visits.size() == 1 && journey.ending == Ending::kDelivered && verdict.style != "bad" &&
           !journey.copy;
  }
};

class Drawing {
 public:
  void text(int x, int y, std::string_view style, std::string_view content) {
    if (content.empty()) return;
    body_ += fmt::format("<text x=\"{}\" y=\"{}\" class=\"{}\">{}</text>\n", x, y, style, xml_text(content));
  }

  void paragraph(std::string_view style, std::string_view content, int height) {
    text(kMargin, y_ + height - 6, style, content);
    y_ += height;
  }

  void heading(const Site& site) {
    end_row();
    paragraph("site", site.name(), 40);
    body_ +=
        fmt::format("<line x1=\"{0}\" y1=\"{1}\" x2=\"98%\" y2=\"{1}\" class=\"rule\"/>\n", kMargin, y_ + 2);
    y_ += 14;
  }

  void route(const DrawnRoute& route) {
    // Queues that are opened directly are many, and share rows.
    if (!route.is_one_box() || !sharing_row_ || x_ > std::max(width_, kLeastWidth) - kWidestBox) {
      end_row();
      x_ = kMargin + kVerdictWidth;
      sharing_row_ = route.is_one_box();
      caption(sharing_row_ ? Verdict{0, "open", "Opened directly", ""} : route.verdict);
    }
    boxes(route, route.journey);
    x_ += kRowHeight - kBoxHeight;
    for (const StreamCopy* copy = route.journey.copy.get(); copy != nullptr;
         copy = copy->journey.copy.get()) {
      end_row();
      x_ = kMargin + kVerdictWidth;
      caption(verdict_of_copy(route.journey, copy->journey));
      box("ignored", "stream copy from", copy->source.object->name(),
          fmt::format("STRMQOS({})", copy->quality()));
      if (!copy->journey.visits.empty()) arrow(nullptr);
      boxes(route, copy->journey);
    }
  }

  std::string finish() {
    end_row();
    return fmt::format(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} {1}\" "
        "role=\"img\">\n"
        "<title>Routes, and the definitions that decide persistence</title>\n{2}"
        "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{3}</svg>\n",
        std::max(width_, kLeastWidth), y_ + kMargin, kStyle, body_);
  }

 private:
  static constexpr int kWidestBox = 260;

  void end_row() {
    if (x_ > 0) y_ += kRowHeight;
    x_ = 0;
    sharing_row_ = false;
  }

  void caption(const Verdict& verdict) {
    body_ += fmt::format("<g class=\"{}\">\n", verdict.style);
    text(kMargin, y_ + (verdict.remark.empty() ? 34 : 26), "verdict", verdict.text);
    text(kMargin, y_ + 43, "remark", verdict.remark);
    body_ += "</g>\n";
  }

  // `journey` is the route's own, or that of a copy.
  void boxes(const DrawnRoute& route, const Journey& journey) {
    for (size_t i = 0; i < journey.visits.size(); ++i) {
      const Visit& visit = journey.visits[i];
      if (i > 0)
        arrow(visit.leg == journey.visits[i - 1].leg ? nullptr : &journey.legs[visit.leg - 1].onward);
      const bool decides = i == journey.deciding;
      std::string kind(visit.role == Decider::kTransmissionQueue ? "XMITQ" : keyword(*visit.object));
      if (visit.role == Decider::kQueueManagerAlias) kind = "QMGR ALIAS";
      if (visit.site != route.site) kind += " on " + visit.site->name();
      if (const int32_t cap = own_expiry_cap(*visit.object); cap != MQEI_UNLIMITED) {
        kind += fmt::format(", CAPEXPRY({})", cap);
      }
      const std::string_view style =
          route.verdict.urgency == 0 ? (journey.persistent() ? "yes" : "no") : route.verdict.style;
      box(decides ? style : "ignored", kind, visit.object->name(),
          fmt::format("DEFPSIST({}){}", persistence_word(*visit.object), decides ? " decides" : ""));
    }
    if (journey.ending == Ending::kDelivered) return;
    const size_t last_leg = journey.visits.empty() ? 0 : journey.visits.back().leg;
    arrow(&journey.legs[last_leg].onward);
    if (journey.ending == Ending::kBroken) {
      box("stop", "on " + journey.legs.back().site->name(), fmt::format("Reason {}", journey.problem.reason),
          reason_name(journey.problem.reason));
    } else if (journey.ending == Ending::kNoChannel) {
      box("stop", "", "No channel", "messages wait");
    } else {
      box("open", "", "Not checked", "beyond what was given");
    }
  }

  void box(std::string_view style, std::string_view kind, std::string_view name, std::string_view value) {
    constexpr int kPadding = 10;
    constexpr int kNarrowest = 144;
    const int width = 2 * kPadding + std::max({kNarrowest, pixels(kind, kSmallAdvance),
                                               pixels(name, kNameAdvance), pixels(value, kSmallAdvance)});
    body_ += fmt::format(
        "<g class=\"{}\">\n<rect x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\" rx=\"6\" class=\"box\"/>\n",
        style, x_, y_, width, kBoxHeight);
    text(x_ + kPadding, y_ + 16, "kind", kind);
    text(x_ + kPadding, y_ + 33, "name", name);
    text(x_ + kPadding, y_ + 49, "value", value);
    body_ += "</g>\n";
    x_ += width;
    width_ = std::max(width_, x_ + kMargin);
  }

  void arrow(const Crossing* crossing) {
    const Object* channel = crossing != nullptr ? crossing->channel() : nullptr;
    const int middle = y_ + kBoxHeight / 2;
    int width = kArrowWidth;
    if (channel != nullptr) {
      const std::string_view speed = crossing->fast() ? "fast" : "normal";
      width += std::max(pixels(channel->name(), kSmallAdvance), pixels(speed, kSmallAdvance));
      text(x_ + 10, middle - 7, "channel", channel->name());
      text(x_ + 10, middle + 15, "channel", speed);
    } else if (crossing != nullptr && crossing->bridge != nullptr) {
      width += pixels("bridge", kSmallAdvance);
      text(x_ + 10, middle - 7, "channel", "bridge");
    }
    body_ +=
        fmt::format("<path d=\"M{} {}h{}\" class=\"arrow\"/><path d=\"M{} {}l-8 -4v8z\" class=\"head\"/>\n",
                    x_, middle, width - 8, x_ + width - 1, middle);
    x_ += width;
  }

  std::string body_;
  int x_ = 0;  // 0 between rows.
  int y_ = kMargin;
  int width_ = 0;
  bool sharing_row_ = false;
};

}  // namespace

std::string report_svg(const Estate& estate, const Report& report) {
  std::vector<DrawnRoute> routes;
  for (const Site* site : report.sites) {
    for (const Object* start : starting_points(*site)) {
      if (is_transmission_queue(*start)) continue;
      Journey journey = trace(estate, *site, *start);
      const Verdict verdict = verdict_of(journey);
      routes.push_back({site, std::move(journey), verdict});
    }
  }
  const size_t total = routes.size();
  std::ranges::stable_sort(routes, {}, [](const DrawnRoute& route) { return route.verdict.urgency; });
  routes.resize(std::min(total, kMaxDrawnRoutes));
  std::ranges::stable_sort(routes, {},
                           [](const DrawnRoute& route) { return std::pair(route.site, route.is_one_box()); });

  Drawing drawing;
  drawing.paragraph("title", "What a put with an untouched MQMD gets", 26);
  drawing.paragraph(
      "prose", "The definition with the heavy border decides. Every grey one is ignored, whatever it says.",
      24);
  drawing.paragraph("prose", report_summary(report), 20);
  if (total == 0) drawing.paragraph("prose", "There are no application queues.", 20);
  if (total > routes.size()) {
    drawing.paragraph(
        "prose",
        fmt::format("These are the {} most urgent of {} routes. Name a queue manager to see more of its own.",
                    routes.size(), total),
        20);
  }
  const Site* current = nullptr;
  for (const DrawnRoute& route : routes) {
    if (std::exchange(current, route.site) != route.site) drawing.heading(*route.site);
    drawing.route(route);
  }
  return drawing.finish();
}

}  // namespace tenace::audit
