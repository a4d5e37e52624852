// Saves messages as a file that dmpmqmsg loads, with their descriptors and properties.
import * as api from "./api.js";

const BYTES_PER_LINE = 25;
const NEW_LINE = 10;
const REVOKE_MS = 60000;
const DIGITS = new TextEncoder().encode("0123456789ABCDEF");

/** @type {(name: string, content: Blob) => void} */
export function save(name, content) {
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(content),
    download: name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), REVOKE_MS);
}

/** @param {Uint8Array} data */
function hexLines(data) {
  const lines = Math.max(1, Math.ceil(data.length / BYTES_PER_LINE));
  const out = new Uint8Array(2 * data.length + 3 * lines);
  let at = 0;
  for (let line = 0; line < lines; line++) {
    out[at++] = "X".charCodeAt(0);
    out[at++] = " ".charCodeAt(0);
    for (const byte of data.subarray(line * BYTES_PER_LINE, (line + 1) * BYTES_PER_LINE)) {
      out[at++] = DIGITS[byte >> 4];
      out[at++] = DIGITS[byte & 15];
    }
    out[at++] = NEW_LINE;
  }
  return out;
}

/** From the descriptor's lines, an empty line, and the body.
 * @param {ArrayBuffer} whole */
function unloaded(whole) {
  const bytes = new Uint8Array(whole);
  const end = bytes.findIndex((byte, index) => byte === NEW_LINE && bytes[index - 1] === NEW_LINE);
  const body = bytes.subarray(end + 1);
  return new Blob([`* Length ${body.length}\n`, bytes.subarray(0, end), hexLines(body), "\n"]);
}

/** Gives how many were saved: others may get some meanwhile. After `signal`, nothing is saved.
 * @type {(qmgr: string, queue: string, messages: Chosen[], signal: AbortSignal, progress: (done: number) => void) => Promise<number>} */
export async function saveMessages(qmgr, queue, messages, signal, progress) {
  const parts = [];
  for (const [index, message] of messages.entries()) {
    if (signal.aborted) return 0;
    progress(index);
    const whole = await api.download(queue, message, "whole").catch((error) => {
      if (error.status !== 404) throw error;
    });
    if (whole) parts.push(unloaded(whole));
  }
  const header = `* DMPMQMSG Version:Tenace Created:${new Date().toISOString()}\n* Qmgr  = ${qmgr}\n* Queue = ${queue}\n\n`;
  if (parts.length > 0) save(`${queue}.txt`, new Blob([header, ...parts, `* Complete ${parts.length}\n`]));
  return parts.length;
}
