// Numbers, times and names as text.

const numbers = new Intl.NumberFormat("en");

/** @type {(value: number) => string} */
export const number = (value) => numbers.format(value);
/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
/** @type {(word: string) => string} */
export const capitalised = (word) => word.charAt(0).toUpperCase() + word.slice(1);

/** "12 messages: 7 persistent, 5 non-persistent".
 * @type {(count: number, persistent: number) => string} */
export const messageCount = (count, persistent) =>
  `${counted(count, "message")}: ${number(persistent)} persistent, ${number(count - persistent)} non-persistent`;

/** @type {(seconds: number) => string} */
export function duration(seconds) {
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)} min`;
  return seconds < 172800 ? `${Math.floor(seconds / 3600)} h` : `${Math.floor(seconds / 86400)} days`;
}

/** In the browser's time zone.
 * @type {(time: string | number) => string} */
export function moment(time) {
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? "" : date.toLocaleString("sv");
}

/** @type {(value: Value) => string} */
export const valueText = (value) => (Array.isArray(value) ? value.join(", ") : `${value}`);

/** As MQSC reads it. A line end would start another command.
 * @type {(text: string) => string} */
export function quoted(text) {
  if (/[\r\n\0]/.test(text)) throw new Error("MQSC cannot hold a name or a value with a line end in it.");
  return `'${text.replaceAll("'", "''") || " "}'`;
}
