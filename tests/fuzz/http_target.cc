// An HTTP request, as far as the put that it would make.
#include <algorithm>
#include <utility>

#include "fuzz/targets.h"
#include "web/http/codec.h"
#include "web/jobs/order.h"
#include "web/rest/json_command.h"
#include "web/rest/translation.h"

namespace tenace::fuzz {
namespace {

// None unless `input` starts with a whole, valid request.
std::optional<web::HttpRequest> parse_in_pieces(std::string_view input, size_t piece_bytes) {
  web::HttpRequest request;
  web::RequestParser parser(request);
  std::string pending;
  while (!parser.done()) {
    const bool last = input.empty();
    pending += input.substr(0, piece_bytes);
    input.remove_prefix(std::min(piece_bytes, input.size()));
    const Result<size_t> used = parser.feed(pending);
    if (!used.ok() || (last && *used == 0)) return std::nullopt;
    pending.erase(0, *used);
  }
  return request;
}

}  // namespace

void fuzz_http(std::string_view input) {
  std::optional<web::HttpRequest> request = parse_in_pieces(input, input.size());
  const std::optional<web::HttpRequest> trickled = parse_in_pieces(input, 7);
  if (!request) return;
  if (trickled) TENACE_CHECK(trickled->path == request->path && trickled->body == request->body);
  (void)web::search_from(*request, 3);
  if (const Result<Json> json = Json::parse(request->body); json.ok()) {
    if (const auto order = web::Order::from_json("Q", *json); order.ok())
      (void)order->criteria.matches("Q",
                                    Message(default_descriptor(), {}, SharedBytes(request->body), "user"));
    if (const auto text = web::mqsc_from_json(*json); text.ok()) (void)web::parse_command(*text);
  }
  const std::string body = request->body;
  const Result<PutRequest> put = web::put_request_from(*request, 3);
  if (!put.ok()) return;
  const auto response = web::message_response(Message(put->md, {}, put->body, "user"), 3, true);
  TENACE_CHECK(response.ok() && response->body == body);
  const std::string head = web::encode_head(*response);
  TENACE_CHECK(std::cmp_equal(std::ranges::count(head, '\n'), response->headers.size() + 2));
}

std::vector<std::string> http_seeds() {
  const std::string command =
      R"({"command":"define","qualifier":"qlocal","name":"Q","parameters":{"descr":"a'b","share":"no","maxdepth":5}})";
  const std::string job =
      R"({"action":"move","to":"A@B","counted":"9","where":{"text":"a","correlation_id":"ID:00","since_ms":1}})";
  return {"POST /j HTTP/1.1\r\nContent-Length: " + std::to_string(job.size()) + "\r\n\r\n" + job,
          "DELETE /a/b%2Fc?correlationId=ID:00&wait=5 HTTP/1.1\r\nCookie: a=b; c=d\r\n\r\n",
          "POST /m HTTP/1.1\r\nContent-Type: text/plain; charset=utf-8\r\nibm-mq-md-correlationId: order\r\n"
          "ibm-mq-md-expiry: 100\r\nibm-mq-md-replyTo: R@QM\r\nibm-mq-usr: a;\"b\\\"\";string,n;1.5;float\r\n"
          "Transfer-Encoding: chunked\r\n\r\n2\r\nab\r\n0\r\n\r\n",
          "POST /c HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: " +
              std::to_string(command.size()) + "\r\n\r\n" + command};
}

}  // namespace tenace::fuzz
