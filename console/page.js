// One visit to one address: what a view shows, and its way to the server.
//
// The address's fragment holds all that a link should share. A page keeps its workspace for life,
// and its requests stop when the user leaves it.

/** @import {Credentials} from "./sign.js" */
/** @import {Table} from "./types.js" */
import { signedHeaders } from "./sign.js";

/** @typedef {Record<string, string | undefined>} Parameters */

/** @type {(error: unknown, name: string) => boolean} */
export const isError = (error, name) => error instanceof Error && error.name === name;

export class Page {
  #left = new AbortController();

  /** @param {Credentials} [credentials] */
  constructor(credentials) {
    this.credentials = credentials;
    /** @type {Parameters} */
    this.parameters = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
    this.workspace = this.parameters.workspace ?? "";
  }

  get visible() {
    return !this.#left.signal.aborted;
  }

  leave() {
    this.#left.abort();
  }

  /**
   * An address in this workspace.
   * @param {Parameters} parameters
   */
  link(parameters) {
    const entries = Object.entries({ workspace: this.workspace, ...parameters });
    return `#${new URLSearchParams(entries.filter(([, value]) => value))}`;
  }

  /**
   * Changes this page's address without showing it anew.
   * @param {Parameters} changes
   */
  remember(changes) {
    Object.assign(this.parameters, changes);
    if (this.visible) history.replaceState(null, "", this.link(this.parameters));
  }

  /**
   * Shows a new page, even at the same address.
   * @param {Parameters} parameters
   */
  go(parameters) {
    const link = this.link(parameters);
    if (link !== (location.hash || "#")) history.pushState(null, "", link);
    dispatchEvent(new HashChangeEvent("hashchange"));
  }

  /**
   * A refusal is thrown as an Error that bears DynamoDB's name for it.
   * @param {string} path
   * @param {{method: string, headers: Record<string, string>, body?: string}} request
   */
  async send(path, request) {
    const { credentials } = this;
    const headers = credentials ? await signedHeaders(credentials, path, request) : request.headers;
    const outgoing = new Request(path, { ...request, headers, signal: this.#left.signal });
    const response = await fetch(outgoing).catch((cause) => {
      throw new Error("The server did not answer. Is stator still running?", { cause });
    });
    if (response.ok) return response;
    const reply = await response.json().catch(() => ({}));
    const error = new Error(reply.message ?? reply.Message ?? `HTTP status ${response.status}`);
    throw Object.assign(error, { name: reply.__type?.split("#").pop() ?? "Error" });
  }

  /**
   * @param {string} operation
   * @param {object} body
   */
  async call(operation, body, service = "DynamoDB_20120810") {
    const response = await this.send(this.endpoint(), {
      method: "POST",
      headers: {
        "content-type": "application/x-amz-json-1.0",
        "x-amz-target": `${service}.${operation}`,
      },
      body: JSON.stringify(body),
    });
    return response.json();
  }

  /** @type {(name: string) => Promise<Table>} */
  describe = async (name) => (await this.call("DescribeTable", { TableName: name })).Table;

  async listTables() {
    /** @type {string[]} */
    const names = [];
    /** @type {string | undefined} */
    let after;
    do {
      const reply = await this.call("ListTables", { ExclusiveStartTableName: after });
      names.push(...reply.TableNames);
      after = reply.LastEvaluatedTableName;
    } while (after);
    return names;
  }

  endpoint() {
    if (!this.workspace) return "/";
    // The browser would resolve a name such as ".." to some other workspace's path.
    if (!/^(?!\.+$)[\w.-]+$/.test(this.workspace)) {
      throw new Error(`“${this.workspace}” is not a workspace name.`);
    }
    return `/w/${this.workspace}`;
  }
}
