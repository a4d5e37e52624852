// A message's data, made readable. JSON and XML are only laid out: no number or entity is interpreted.

const INDENT = "  ";
const MAX_DEPTH = 40;
const indent = (/** @type {number} */ depth) => `\n${INDENT.repeat(Math.max(0, Math.min(depth, MAX_DEPTH)))}`;

/** @param {string} hex */
function hexDump(hex) {
  return (hex.match(/.{1,32}/g) ?? [])
    .map((line, row) => {
      const bytes = line.match(/../g) ?? [];
      const text = String.fromCharCode(...bytes.map((byte) => parseInt(byte, 16))).replace(/[^ -~]/g, ".");
      return `${(row * 16).toString(16).padStart(6, "0")}  ${bytes.join(" ").padEnd(47)}  ${text}`;
    })
    .join("\n");
}

/** @param {string} text */
function isJson(text) {
  try {
    return typeof JSON.parse(text) === "object";
  } catch {
    return false;
  }
}

/** @param {string} text Valid JSON. */
function layOutJson(text) {
  let depth = 0;
  return text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\[\s*\]|\{\s*\}|[[\]{},:]|\s+/g, (token) => {
    if (token === "{" || token === "[") return token + indent(++depth);
    if (token === "}" || token === "]") return indent(--depth) + token;
    return token === "," ? token + indent(depth) : token === ":" ? ": " : token.trim();
  });
}

/** @param {string} text */
function layOutXml(text) {
  const tokens = text.match(/<!\[CDATA\[[^]*?(?:\]\]>|$)|<!--[^]*?(?:-->|$)|<[^<>]*>?|[^<]+/g) ?? [];
  let [depth, previous] = [0, "open"];
  const lines = tokens
    .filter((token) => token.trim())
    .map((token) => {
      const isText = !token.startsWith("<") || token.startsWith("<![");
      const kind = isText
        ? "text"
        : token.startsWith("</")
          ? "close"
          : /^<[?!]|\/>$/.test(token)
            ? "lone"
            : "open";
      if (kind === "close") depth--;
      const joins = kind === "text" || previous === "text" || (kind === "close" && previous === "open");
      const line = (joins ? "" : indent(depth)) + token;
      if (kind === "open") depth++;
      previous = kind;
      return line;
    });
  return lines.join("").trim();
}

/** The views that suit it, the best first.
 * @type {(message: WholeMessage) => [string, () => string][]} */
export function viewsOf({ text, hex = "", ebcdic = "" }) {
  const bytes = () => Uint8Array.from(hex.match(/../g) ?? [], (byte) => parseInt(byte, 16));
  const plain = text ?? new TextDecoder().decode(bytes());
  const isReadable = (/** @type {string} */ some) => !/[^\P{Cc}\t\r\n]|\ufffd/u.test(some.slice(0, -1));
  const isText = text !== undefined || isReadable(plain);
  const isEbcdic = !isText && /^[ -~\t\r\n]*$/.test(ebcdic);
  const best = (isEbcdic ? ebcdic : isText ? plain : "").trim();
  /** @type {[string, () => string, boolean][]} */
  const views = [
    ["JSON", () => layOutJson(best), isJson(best)],
    [
      "XML",
      () => layOutXml(best),
      /^<[?\w][^]*(<\/[^<>]+|\/)>$/.test(best) && /^<(\?xml|[\w:.-]+(>|\/|\s+[\w:.-]+=["']))/.test(best),
    ],
    ["Text", () => plain, isText],
    ["EBCDIC", () => ebcdic.replace(/[^\P{Cc}\n]/gu, "."), isEbcdic],
    ["Hex", () => hexDump(hex), true],
  ];
  const others = views.filter(([name, , suits]) => !suits && ["Text", "EBCDIC"].includes(name));
  return [...views.filter(([, , suits]) => suits), ...others].map(([name, view]) => [name, view]);
}
