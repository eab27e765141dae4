// The PartiQL box.

/** @import {Page} from "./page.js" */
import { openDialog } from "./dialog.js";
import { box, element, form, span, submitButton } from "./dom.js";
import { itemArea } from "./editor.js";
import { Results } from "./results.js";

const PAGE_SIZE = 100;

/** @type {(page: Page, tables: string[]) => HTMLElement} */
export function partiqlView(page, tables) {
  // A statement in a link is filled in but never run: it may write.
  const statement = element("textarea", {
    ariaLabel: "Statement",
    value: page.parameters.statement ?? "",
    placeholder: `SELECT * FROM "${tables[0] ?? "Orders"}"`,
    rows: 5,
    required: true,
    spellcheck: false,
    autofocus: true,
  });
  const results = new Results();

  const run = () => {
    if (results.view.ariaBusy) return; // A double click must not write twice.
    const Statement = statement.value;
    const reads = /^\s*select\b/i.test(Statement);
    page.remember({ statement: Statement });
    results.show({
      read: async (NextToken) => {
        const reply = await page.call("ExecuteStatement", {
          Statement,
          NextToken,
          Limit: reads ? PAGE_SIZE : undefined,
          ReturnConsumedCapacity: "TOTAL",
        });
        return { ...reply, next: reply.NextToken };
      },
      keys: [],
      open: (item) => openDialog("Item", [itemArea(item, true)]),
      nothing: ["Done", "The statement returned no items."],
    });
  };

  const hint = span("grow muted", "SELECT, INSERT, UPDATE or DELETE. Ctrl+Enter runs it.");
  return box(
    "stack",
    element("header", {}, element("h1", {}, "PartiQL")),
    form(run, box("card padded stack tight", statement, box("row", hint, submitButton("Run")))),
    results.view,
  );
}
