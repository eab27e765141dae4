// Signature Version 4, in the browser.

/**
 * The secret lives in memory only, inside a key that scripts cannot read back.
 * @typedef {{id: string, key: CryptoKey}} Credentials
 */

const REGION = "us-east-1";

/** @param {string} text */
const utf8 = (text) => new TextEncoder().encode(text);

/** @param {ArrayBuffer} bytes */
const hex = (bytes) =>
  Array.from(new Uint8Array(bytes), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** @param {string} text */
const sha256 = async (text) => hex(await crypto.subtle.digest("SHA-256", utf8(text)));

/** @param {BufferSource} bytes */
const hmacKey = (bytes) =>
  crypto.subtle.importKey("raw", bytes, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);

/** @type {(key: CryptoKey, text: string) => Promise<ArrayBuffer>} */
const hmac = (key, text) => crypto.subtle.sign("HMAC", key, utf8(text));

/** @type {(id: string, secret: string) => Promise<Credentials>} */
export const importCredentials = async (id, secret) => ({
  id,
  key: await hmacKey(utf8(`AWS4${secret}`)),
});

/**
 * The request's headers, with a date and a signature added.
 * @param {Credentials} credentials
 * @param {string} path
 * @param {{method: string, headers: Record<string, string>, body?: string}} request
 */
export async function signedHeaders(credentials, path, { method, headers, body = "" }) {
  const time = new Date().toISOString().replace(/[-:]|\.\d+/g, "");
  const scope = [time.slice(0, 8), REGION, "dynamodb", "aws4_request"];
  const dated = { ...headers, "x-amz-date": time };
  /** @type {Record<string, string>} */
  const covered = { ...dated, host: location.host };
  const names = Object.keys(covered).sort();
  const lines = names.map((name) => `${name}:${covered[name]}\n`).join("");
  const canonical = [method, path, "", lines, names.join(";"), await sha256(body)].join("\n");

  let key = credentials.key;
  for (const part of scope) key = await hmacKey(await hmac(key, part));
  const summary = ["AWS4-HMAC-SHA256", time, scope.join("/"), await sha256(canonical)].join("\n");
  const authorization =
    `AWS4-HMAC-SHA256 Credential=${credentials.id}/${scope.join("/")}, ` +
    `SignedHeaders=${names.join(";")}, Signature=${hex(await hmac(key, summary))}`;
  return { ...dated, authorization };
}
