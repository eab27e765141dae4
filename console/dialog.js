// Modal dialogs. The browser traps the focus, closes on Escape and gives the focus back.

/** @import {Child} from "./types.js" */
import { attempt, box, button, element, fill, form, span, submitButton } from "./dom.js";

/**
 * The dialog closes when `run` succeeds, and shows the error when it fails. `run` may report its
 * progress in `status`, and should give up once `closed` is aborted.
 * @typedef {object} Action
 * @property {string} label
 * @property {(status: HTMLElement, closed: AbortSignal) => Promise<unknown>} run
 * @property {boolean} [danger]
 */

/**
 * @param {string} title
 * @param {Child[]} content
 * @param {Action[]} actions Enter runs the first.
 */
export function openDialog(title, content, ...actions) {
  const closed = new AbortController();
  const status = element("div", { role: "status" });
  const dialog = element("dialog", { ariaLabel: title });
  /** @param {Action} action */
  const run = (action) =>
    attempt(status, async () => {
      fill(status);
      await action.run(status, closed.signal);
      dialog.close();
    });

  const [main, ...others] = actions;
  const buttons = box(
    "row",
    ...others.map((other) => button(other.label, () => run(other), other.danger ? "danger" : "")),
    span("grow"),
    button(main ? "Cancel" : "Close", () => dialog.close()),
    main && submitButton(main.label, main.danger ? "primary danger" : "primary"),
  );
  dialog.append(form(() => run(main), element("h2", {}, title), ...content, status, buttons));
  dialog.addEventListener("close", () => {
    closed.abort();
    dialog.remove();
  });
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
