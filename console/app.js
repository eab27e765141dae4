// The frame: shows the view that the address names, beside the list of tables.

/** @import {Credentials} from "./sign.js" */
import {
  box,
  button,
  element,
  errorState,
  field,
  fill,
  navigationLink,
  select,
  span,
} from "./dom.js";
import { metricsView } from "./metrics.js";
import { Page, isError } from "./page.js";
import { partiqlView } from "./partiql.js";
import { signInView } from "./sign-in.js";
import { tableView, tablesView } from "./tables.js";

const VIEWS = [
  { view: undefined, title: "Tables", show: tablesView },
  { view: "partiql", title: "PartiQL", show: partiqlView },
  { view: "metrics", title: "Metrics", show: metricsView },
];

const sidebar = element("aside");
const main = element("main", { tabIndex: -1 });
let page = new Page();

/** @type {(page: Page, names: string[]) => HTMLElement} */
function workspaceSwitch(page, names) {
  const choices = [...new Set(["", ...names, page.workspace])];
  const control = select(
    "Workspace",
    choices.map((name) => [name, name || "(default)"]),
    page.workspace,
  );
  control.onchange = () => page.go({ workspace: control.value, view: page.parameters.view });
  return field("Workspace", control);
}

/** @type {(page: Page, tables: string[], workspaces?: string[]) => void} */
function showSidebar(page, tables, workspaces) {
  const { parameters, credentials } = page;
  const logo = element("img", { src: "/console/icon.svg", alt: "" });
  const views = VIEWS.map(({ view, title }) =>
    navigationLink(title, page.link({ view }), !parameters.table && view === parameters.view),
  );
  const links = tables.map((table) =>
    navigationLink(table, page.link({ table }), table === parameters.table),
  );
  fill(
    sidebar,
    box("brand", logo, "stator"),
    (workspaces || page.workspace) && workspaceSwitch(page, workspaces ?? []),
    element("nav", { ariaLabel: "Views" }, ...views),
    element("nav", { ariaLabel: "Tables", className: "grow" }, ...links),
    credentials &&
      box(
        "row",
        span("grow muted", credentials.id),
        button("Sign out", () => show(), "quiet"),
      ),
  );
}

/** @type {(page: Page, error: unknown) => HTMLElement} */
function failureView(page, error) {
  if (isError(error, "MissingAuthenticationTokenException")) return signInView(show);
  const retry = button("Try again", () => page.go(page.parameters));
  return box("stack", errorState(error), box("row", retry));
}

/** @param {Credentials} [credentials] */
async function show(credentials) {
  page.leave();
  const shown = (page = new Page(credentials));
  const { table, view } = shown.parameters;
  const chosen = VIEWS.find((one) => one.view === view) ?? VIEWS[0];
  document.title = `${table ?? chosen.title} · stator`;
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
  main.inert = true;

  // The server refuses this unless its test controls are on.
  const listing = shown.call("ListWorkspaces", {}, "Stator").catch(() => ({}));
  /** @type {string[]} */
  let tables = [];
  let content;
  try {
    tables = await shown.listTables();
    content = await (table ? tableView(shown, table) : chosen.show(shown, tables));
  } catch (error) {
    content = failureView(shown, error);
  }
  const { Workspaces } = await listing;
  if (!shown.visible) return;

  showSidebar(shown, tables, Workspaces);
  fill(main, content).inert = false;
  const first = main.querySelector("[autofocus]");
  (first instanceof HTMLElement ? first : main).focus();
}

document.body.append(sidebar, main);
addEventListener("hashchange", () => show(page.credentials));
show();
