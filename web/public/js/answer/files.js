// Reads a log file however it was saved: UTF-8, UTF-16 as PowerShell writes it, or gzipped.
import { MAX_LOG_BYTES, tooLarge } from "./inquiry.js";

const SNIFFED = 4096;
/** Text may have a stray NUL or other control character, but not this share of them. */
const BINARY_SHARE = 0.05;

/** @param {Blob} file */
async function gunzip(file) {
  const reader = file.stream().pipeThrough(new DecompressionStream("gzip")).getReader();
  const chunks = [];
  for (let size = 0; size <= MAX_LOG_BYTES;) {
    const { done, value } = await reader.read();
    if (done) break;
    chunks.push(value);
    size += value.length;
  }
  await reader.cancel();
  return new Blob(chunks);
}

/** @param {Uint8Array} bytes */
function encodingOf([first, second, , fourth]) {
  if (first === 0xfe && second === 0xff) return "utf-16be";
  const isLittleEndian = first === 0xff ? second === 0xfe : first !== 0 && second === 0 && fourth === 0;
  return isLittleEndian ? "utf-16le" : "utf-8";
}

/** @param {string} text */
function isBinary(text) {
  const head = text.slice(0, SNIFFED);
  // eslint-disable-next-line no-control-regex -- all but those that terminals are sent
  const strange = head.match(/[\x00-\x06\x0e-\x1a\x1c-\x1f]/g) ?? [];
  return strange.length > head.length * BINARY_SHARE;
}

/** @param {File} file */
export async function readLog(file) {
  /** @returns {never} */
  const unreadable = () => {
    throw new Error(`${file.name} cannot be read: it is a folder, or damaged.`);
  };
  const [first, second] = new Uint8Array(await file.slice(0, 2).arrayBuffer().catch(unreadable));
  const content = first === 0x1f && second === 0x8b ? await gunzip(file).catch(unreadable) : file;
  if (content.size > MAX_LOG_BYTES) throw tooLarge();
  const bytes = new Uint8Array(await content.arrayBuffer());
  const text = new TextDecoder(encodingOf(bytes)).decode(bytes);
  if (!text.trim()) throw new Error(`${file.name} is empty.`);
  if (isBinary(text)) throw new Error(`${file.name} is not text. If it is an archive, unpack it first.`);
  return text;
}
