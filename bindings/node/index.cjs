// A DynamoDB-compatible server for tests. CommonJS, so that Jest can load it as it is.
"use strict";

const { Server, startServer } = require("./server.cjs");
const { Workspace } = require("./workspace.cjs");

/**
 * @typedef {(run: () => Promise<void>) => unknown} Hook
 * @typedef {{beforeEach: Hook, afterEach: Hook, afterAll?: Hook, after?: Hook}} Hooks
 */

/**
 * @param {Record<string, string | undefined>} variables where undefined means unset
 * @returns {Record<string, string | undefined>} what they were
 */
function setEnvironment(variables) {
  const before = Object.fromEntries(Object.keys(variables).map((name) => [name, process.env[name]]));
  for (const [name, value] of Object.entries(variables)) {
    if (value === undefined) {
      delete process.env[name];
    } else {
      process.env[name] = value;
    }
  }
  return before;
}

/**
 * Gives each test of the file an empty DynamoDB. AWS clients that a test makes for itself come
 * there too. The tests must run one at a time, as they do by default.
 *
 * @param {Hooks} [hooks] the test runner's, unless they are globals
 * @param {string[]} [flags] for the server
 * @returns {Workspace} which is always the running test's
 */
function useStator(hooks = /** @type {Hooks} */ (/** @type {unknown} */ (globalThis)), flags = []) {
  const workspace = new Workspace();
  /** @type {Server | undefined} */
  let server;
  /** @type {Record<string, string | undefined>} */
  let outside = {};

  hooks.beforeEach(async () => {
    server ??= await startServer(flags);
    workspace.moveTo(server.endpoint);
    outside = setEnvironment(workspace.environment);
  });
  hooks.afterEach(async () => {
    setEnvironment(outside);
    if (server) {
      await workspace.delete();
    }
  });
  (hooks.afterAll ?? hooks.after)?.(async () => {
    await server?.close();
    server = undefined;
  });
  return workspace;
}

module.exports = { Server, Workspace, startServer, useStator };
